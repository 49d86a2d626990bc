"use client";

import { History } from "lucide-react";
import { useRouter } from "next/navigation";
import { type FormEvent, type ReactNode, useRef, useState } from "react";
import { ApiError, api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/textarea";
import { wentUnanswered } from "@/components/ui/unanswered";
import { useAction } from "@/components/ui/use-action";
import { type Extent, extentLabel, type Risk, requestPath, riskWords } from "@/lib/writes/rollback/model";
import { LostAnswer } from "./lost-answer";
import { NameField } from "./name-field";
import { useTicks } from "./tick-scope";

interface RollbackFormProps {
  appId: string;
  appName: string;
  to: string;
  extent: Extent;
  /** Undefined for a whole rollback. */
  addresses: string[] | undefined;
  /** Why these ticks cannot be confirmed. The form stays, so that what was typed outlives a wrong tick. */
  blocked: string | undefined;
  head: string | null;
  risks: Risk[];
  secondOperator: boolean;
}

export function RollbackForm(props: RollbackFormProps): ReactNode {
  const { appId, appName, to, extent, addresses, blocked, head, risks, secondOperator } = props;
  const { pending: ticking } = useTicks();
  const router = useRouter();
  // The page refreshes itself, and a head that arrives that way has not been looked at.
  const [previewed, setPreviewed] = useState(head);
  const [reason, setReason] = useState("");
  const [typed, setTyped] = useState("");
  const [accepted, setAccepted] = useState<Partial<Record<Risk, boolean>>>({});
  const [sent, setSent] = useState(false);
  const [inDoubt, setInDoubt] = useState<string>();
  const attempt = useRef({ request: "", key: "" });

  const action = useAction(
    async () => {
      const body = { to, addresses, expectedHead: previewed, reason, ...accepted };
      const request = JSON.stringify(body);
      // Pressing again after a lost answer repeats the key.
      if (attempt.current.request !== request)
        attempt.current = { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
      const { key } = attempt.current;
      try {
        const { id } = await api<{ id: string }>(`/apps/${appId}/rollback`, {
          body,
          headers: { "idempotency-key": key },
        });
        setSent(true);
        router.push(requestPath({ id, appId }));
      } catch (error) {
        if (wentUnanswered(error)) return setInDoubt(key);
        if (error instanceof ApiError && error.status >= 500 && !error.code.startsWith("storage-")) setInDoubt(key);
        // A new key, so that this refusal is not taken for the result of a later try.
        else attempt.current.request = "";
        throw error;
      }
    },
    { refresh: false },
  );
  const busy = action.pending || sent;
  const moved = head !== previewed && !busy;
  const ready =
    !moved &&
    !ticking &&
    !blocked &&
    reason.trim() !== "" &&
    typed.trim() === appName.trim() &&
    risks.every((risk) => accepted[risk]);

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (ready && !busy) void action.run();
  }

  function acceptNewHead(): void {
    setPreviewed(head);
    setTyped("");
    setAccepted({});
    action.reset();
  }

  return (
    <form onSubmit={submit} className="space-y-3">
      {blocked && <p className="text-fg-muted">{blocked}</p>}
      {moved && (
        <Callout
          tone="danger"
          title="The state changed while this page was open"
          actions={
            <Button size="sm" onClick={acceptNewHead}>
              I have read the new preview
            </Button>
          }
        >
          The preview now starts from the state as it is now.
        </Callout>
      )}
      <Field label="Reason" hint="Shown in the history and the audit log. Known secrets in it are masked.">
        <Textarea
          rows={2}
          maxLength={2000}
          required
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      </Field>
      <NameField appName={appName} typed={typed} onType={setTyped} />
      {risks.map((risk) => (
        <Checkbox
          key={risk}
          className="w-full"
          label={riskWords[risk].consent}
          checked={accepted[risk] ?? false}
          onChange={(event) => setAccepted({ ...accepted, [risk]: event.target.checked })}
        />
      ))}
      {inDoubt && <LostAnswer appId={appId} idempotencyKey={inDoubt} />}
      {action.error && <Callout tone="danger">{action.error}</Callout>}
      <Button type="submit" variant="danger" className="w-full" disabled={!ready} pending={busy}>
        {!busy && <History aria-hidden />}
        {secondOperator
          ? "Ask a second operator"
          : `${addresses ? "Restore" : "Roll back to"} ${blocked ? "" : extentLabel(extent)}`}
      </Button>
      {secondOperator && (
        <p className="text-fg-subtle text-xs">
          A rule covers this app: nothing is written until another operator confirms.
        </p>
      )}
    </form>
  );
}
