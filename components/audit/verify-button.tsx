"use client";

import { ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { useAction } from "@/components/ui/use-action";
import { withCode } from "@/components/ui/with-code";
import { headlineOf, type Verdict } from "@/lib/access/audit/verdict";

function Result({ verdict }: { verdict: Verdict }): ReactNode {
  const { ok, message, head, checkpoints, lossAccepted, limits } = verdict;
  if (!ok) {
    return (
      <Callout tone="danger" title={headlineOf(verdict)}>
        {withCode(message)} Compare it with a backup or an export, and find out who can reach the database.
      </Callout>
    );
  }
  return (
    <div role="status" className="space-y-2">
      <Callout tone={checkpoints.length > 0 && !lossAccepted ? "success" : "warning"} title={headlineOf(verdict)}>
        {withCode(message)}
      </Callout>
      <h3 className="pt-1 font-medium">Not ruled out</h3>
      <ul className="wrap-anywhere list-disc space-y-1 pl-5 text-fg-muted">
        {limits.map((limit) => (
          <li key={limit}>{limit}</li>
        ))}
      </ul>
      {head && <p className="pt-1 text-fg-muted">For a record of your own, keep this head and give it next time.</p>}
      {head && <CodeBlock code={head} label="Copy the head" />}
    </div>
  );
}

function VerifyForm(): ReactNode {
  const [head, setHead] = useState("");
  const [verdict, setVerdict] = useState<Verdict>();
  const { run, pending, error } = useAction(async () => {
    setVerdict(undefined);
    setVerdict(await api<Verdict>("/audit/verify", { body: { head: head.trim() || undefined } }));
  });
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        void run();
      }}
    >
      <Field
        label="Head noted earlier (optional)"
        hint="It is checked along with the checkpoints that Statehouse keeps."
      >
        <Input
          className="font-mono"
          spellCheck={false}
          value={head}
          onChange={(event) => setHead(event.target.value)}
        />
      </Field>
      {error && <Callout tone="danger">{error}</Callout>}
      {verdict && <Result verdict={verdict} />}
      <div className="flex justify-end">
        <Button type="submit" variant="primary" pending={pending}>
          {pending ? "Checking every entry" : "Check the chain"}
        </Button>
      </div>
    </form>
  );
}

export function VerifyButton(): ReactNode {
  return (
    <Dialog
      title="Verify the audit log"
      description="Finds entries that were altered or removed, by their signatures and by checkpoints kept outside the database."
      trigger={
        <Button>
          <ShieldCheck aria-hidden /> Verify
        </Button>
      }
    >
      <VerifyForm />
    </Dialog>
  );
}
