"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ActionForm } from "@/components/people/action-form";
import { ApiError, api } from "@/components/ui/api";
import { Callout } from "@/components/ui/callout";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/textarea";
import type { Reach, RuleInput, SecretInput } from "@/lib/admin/masking/model";
import { type ControlFormProps, cancel } from "./form";

const PREVIEW = "/masking/secrets/preview";

/** A text area turns every line ending into a line feed. */
function partOf(whole: string, typed: string): string | undefined {
  if (typed === whole.replace(/\r\n?/g, "\n")) return whole;
  const part = typed.trim();
  return [part, part.replaceAll("\n", "\r\n")].find((form) => form !== "" && whole.includes(form));
}

export function MarkForm({ appId: app, candidate: { text, place, isNumber }, onSent }: ControlFormProps): ReactNode {
  const [typed, setTyped] = useState(() => text.replace(/\r\n?/g, "\n"));
  const [wantsRule, setWantsRule] = useState(true);
  const [warning, setWarning] = useState<string>();
  const value = partOf(text, typed);
  const isWhole = value === text;
  const reach = useQuery({
    queryKey: [PREVIEW, value],
    queryFn: ({ signal }) => api<Reach>(PREVIEW, { body: { value }, signal }),
    enabled: value !== undefined,
    placeholderData: keepPreviousData,
  });
  const notFollowed = isNumber ? "Copies of a number are not followed." : reach.data?.whyNotFollowed;
  const isShort = reach.data?.onlyAsWord === true;
  const needsRule = Boolean(notFollowed) || isShort;
  const rule = isWhole && (wantsRule || needsRule) ? place : undefined;
  const refusal = value === undefined ? "Keep a part of the value, exactly as it stands." : !rule && notFollowed;

  async function send(fields: FormData): Promise<void> {
    if (value === undefined) return;
    const evenIfWidespread = fields.has("confirmed");
    try {
      if (rule && notFollowed)
        await api("/masking/rules", { body: { kind: "mask", app, ...rule } satisfies RuleInput });
      else
        await api("/masking/secrets", {
          body: { app, value, keepMasking: rule, evenIfWidespread } satisfies SecretInput,
        });
      onSent();
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "widespread")) throw error;
      setWarning(error.message);
    }
  }

  return (
    <ActionForm
      act={send}
      submit="Mark as secret"
      variant="danger"
      cancel={cancel}
      disabled={Boolean(refusal) || !reach.data || reach.isPlaceholderData}
    >
      <Field
        label="The secret"
        hint={!isNumber && !isShort && "If only a part of it is secret, delete the rest."}
        error={refusal || reach.error?.message}
      >
        <Textarea
          className="font-mono text-xs"
          rows={Math.min(8, Math.max(text.split("\n").length, Math.ceil(text.length / 40)))}
          value={typed}
          readOnly={isNumber}
          autoComplete="off"
          spellCheck={false}
          onChange={(event) => {
            setTyped(event.target.value);
            setWarning(undefined);
          }}
        />
      </Field>
      {isWhole && place && (
        <div>
          <Checkbox
            label="Keep masking this path in this app"
            className="font-medium"
            checked={rule !== undefined}
            disabled={needsRule}
            onChange={(event) => setWantsRule(event.target.checked)}
          />
          <p className="wrap-anywhere pl-6 text-fg-subtle text-xs">
            Adds a rule for <code>{place.resource}</code>, under which its earlier and later values are secret too.
          </p>
        </div>
      )}
      {rule && notFollowed ? (
        <Callout tone="warning" title="Only this path will be masked">
          {notFollowed} The rule can be removed in Settings, but plans that are stored by then stay masked.
        </Callout>
      ) : (
        !refusal &&
        reach.data && (
          <p className="text-fg-muted">
            It will be masked in every app’s versions, plans and comments
            {isShort && ", where it stands as a word in a script or document"}.{" "}
            <strong className="text-fg">This cannot be undone</strong>: stored plans lose it for good. The bucket is not
            changed, and people may have seen it, so rotate it too.
          </p>
        )
      )}
      {warning && (
        <div role="alert">
          <Callout tone="warning">
            <p>{warning}</p>
            <Checkbox
              name="confirmed"
              required
              label="It is secret. Mask it in all of them"
              className="mt-1 font-medium"
            />
          </Callout>
        </div>
      )}
    </ActionForm>
  );
}
