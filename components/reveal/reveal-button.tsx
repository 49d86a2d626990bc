"use client";

import { Eye } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import type { Path } from "@/lib/core/terraform/value";
import { type RevealedText, type RevealTarget, targetLabel } from "@/lib/state/reveal/target";
import { ReasonForm } from "./reason-form";

interface RevealButtonProps {
  appId: string;
  versionId: string;
  target: RevealTarget;
  path: Path;
}

/** Holds the value, and is unmounted when the dialog closes. */
function Revelation({ appId, versionId, target, path }: RevealButtonProps): ReactNode {
  const [revealed, setRevealed] = useState<RevealedText>();
  async function reveal(reason: string): Promise<void> {
    const body = { ...target, path, reason };
    setRevealed(await api<RevealedText>(`/apps/${appId}/versions/${versionId}/reveal`, { body }));
  }
  if (!revealed) return <ReasonForm verb="Reveal" onSubmit={reveal} />;
  return (
    <div className="space-y-3">
      <CodeBlock code={revealed.text} label="Copy the value" />
      {revealed.text === "" && <p>The value is an empty string.</p>}
      {revealed.decoded !== undefined && (
        <>
          <p className="font-medium">Decoded</p>
          <CodeBlock code={revealed.decoded} label="Copy the decoded value" />
        </>
      )}
      <div className="flex items-center justify-between gap-3">
        <p role="status" className="text-fg-subtle text-xs">
          Recorded in the audit log. Closing this hides the value again.
        </p>
        <DialogClose>
          <Button autoFocus>Hide</Button>
        </DialogClose>
      </div>
    </div>
  );
}

export function RevealButton(props: RevealButtonProps): ReactNode {
  const label = targetLabel(props.target, props.path);
  return (
    <Dialog
      title="Reveal a masked value"
      description={<span className="wrap-anywhere font-mono text-xs">{label}</span>}
      trigger={
        <Button variant="ghost" size="icon" aria-label={`Reveal ${label}`} title="Reveal">
          <Eye />
        </Button>
      }
    >
      <Revelation {...props} />
    </Dialog>
  );
}
