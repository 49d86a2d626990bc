"use client";

import { type ReactNode, useState } from "react";
import { DialogButton } from "@/components/people/dialog-button";
import { FormDialog } from "@/components/people/form-dialog";
import { api } from "@/components/ui/api";
import { Callout } from "@/components/ui/callout";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Textarea } from "@/components/ui/textarea";
import type { Explanation } from "@/lib/review/explanations/json";
import type { Explainable } from "@/lib/review/explanations/list";

interface DialogProps<Read> {
  path: string;
  of: string;
  current: Read;
  close: () => void;
}

function ExplainDialog({ path, of, current, close }: DialogProps<Explanation | null>): ReactNode {
  // The page may refresh beneath it, and what is sent must name the text that was read.
  const [read] = useState(current);
  const save = (fields: FormData): Promise<void> =>
    api(path, { method: "PUT", body: { ...Object.fromEntries(fields), revision: read?.revision ?? 0 } }).then(close);
  return (
    <FormDialog
      title={`Explain ${of}`}
      description="It stays unreviewed. The change report shows your reason, and a second person can sign it off."
      submit="Save"
      act={save}
      onClose={close}
    >
      <Field label="Reason" hint="Why it could not wait for a review, or how it came about.">
        <Textarea name="reason" rows={4} maxLength={2000} required defaultValue={read?.reason} />
      </Field>
      <Field label="Ticket" hint="Its number or its web address, if there is one.">
        <Input name="ticket" maxLength={500} autoComplete="off" defaultValue={read?.ticket ?? ""} />
      </Field>
      {read?.signedOff && <Callout tone="warning">Changing this cancels the sign-off by {read.signedOff.by}.</Callout>}
    </FormDialog>
  );
}

function SignOffDialog({ path, of, current, close }: DialogProps<Explanation>): ReactNode {
  const [{ revision, reason, ticket, by }] = useState(current);
  return (
    <FormDialog
      title={`Sign off ${of}`}
      description="You accept this reason, under your name. The change stays unreviewed."
      submit="Sign off"
      act={() => api(`${path}/sign-off`, { body: { revision } }).then(close)}
      onClose={close}
    >
      <blockquote className="wrap-anywhere space-y-1 border-l-2 pl-3">
        <p className="whitespace-pre-line">{reason}</p>
        <p className="text-fg-subtle text-xs">
          {ticket ?? "No ticket"} · {by}
        </p>
      </blockquote>
    </FormDialog>
  );
}

/** `of` names the change, as in "serial 8". */
export function ExplanationActions({ change, of }: { change: Explainable; of: string }): ReactNode {
  const { appId, changeId, explanation, canExplain } = change;
  const about = { path: `/apps/${appId}/changes/${changeId}/explanation`, of };
  return (
    <div className="flex flex-wrap gap-1.5 empty:hidden print:hidden">
      {explanation?.canSignOff && (
        <DialogButton
          size="sm"
          aria-label={`Sign off ${of}`}
          dialog={(close) => <SignOffDialog {...about} current={explanation} close={close} />}
        >
          Sign off
        </DialogButton>
      )}
      {canExplain && (
        <DialogButton
          size="sm"
          aria-label={explanation ? `Edit the explanation of ${of}` : `Explain ${of}`}
          dialog={(close) => <ExplainDialog {...about} current={explanation} close={close} />}
        >
          {explanation ? "Edit" : "Explain"}
        </DialogButton>
      )}
    </div>
  );
}
