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
import type { Verdict } from "@/lib/access/audit/verify";

function Result({ verdict: { ok, message, head } }: { verdict: Verdict }): ReactNode {
  if (!ok) {
    return (
      <Callout tone="danger" title="The audit log is broken">
        {message} Compare it with a backup or an export, and find out who can reach the database.
      </Callout>
    );
  }
  return (
    <div role="status" className="space-y-2">
      <Callout tone="success" title="The audit log is intact">
        {message}
      </Callout>
      {head && <p className="text-fg-muted">Keep this head outside Statehouse, and give it next time.</p>}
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
      <Field label="Head noted earlier (optional)" hint="Without one, entries cut from the end go unnoticed.">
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
      description="Each entry's hash covers the one before it, so an altered or missing entry breaks the chain."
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
