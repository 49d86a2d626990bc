"use client";

import { EyeOff, ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Time } from "@/components/ui/time";
import { useAction } from "@/components/ui/use-action";
import { HIDDEN_TEXT } from "@/lib/core/terraform/value";
import type { Redaction } from "@/lib/review/plans/review-model";
import { useDiscussion } from "./discussion-context";

const kinds = {
  comment: "Its text and every earlier version of it are removed for good. The thread stays.",
  note: "Its text is removed for good. The verdict stays.",
  "earlier title": "It is removed for good from the timeline, the history and notifications that are not yet sent.",
};

/** `path` is that of the comment or timeline entry, under the plan or set. */
export function RedactButton({ kind, path }: { kind: keyof typeof kinds; path: string }): ReactNode {
  const { send } = useDiscussion();
  const [open, setOpen] = useState(false);
  const redact = useAction(() => send(`${path}/redact`).then(() => setOpen(false)), { refresh: false });
  return (
    <Dialog
      open={open}
      onOpenChange={(next) => {
        redact.reset();
        setOpen(next);
      }}
      title={`Redact this ${kind}`}
      description={kinds[kind]}
      trigger={
        <Button variant="ghost" size="icon" aria-label={`Redact ${kind}`} title="Redact" className="print:hidden">
          <EyeOff />
        </Button>
      }
      footer={
        <>
          <DialogClose>
            <Button>Cancel</Button>
          </DialogClose>
          <Button variant="danger" pending={redact.pending} onClick={() => redact.run()}>
            Redact
          </Button>
        </>
      }
    >
      <div className="space-y-3">
        <p>Your name and the time take its place. Others may have read it, so rotate any secret that it holds.</p>
        {redact.error && <Callout tone="danger">{redact.error}</Callout>}
      </div>
    </Dialog>
  );
}

export function Redacted({ what, redaction }: { what?: string; redaction: Redaction }): ReactNode {
  return (
    <p className="wrap-anywhere text-fg-subtle italic">
      {what ? `${what} redacted` : "Redacted"} by {redaction.by} at <Time value={redaction.at} absolute />
    </p>
  );
}

/** Tells a writer why their text differs from what they sent. */
export function MaskedNotice({ texts, where = "here" }: { texts: (string | null)[]; where?: string }): ReactNode {
  if (!texts.some((text) => text?.includes(HIDDEN_TEXT))) return null;
  return (
    <p role="status" className="mt-1.5 flex gap-1.5 text-fg-muted text-xs">
      <ShieldCheck aria-hidden className="mt-px size-3.5 shrink-0 text-warning" />
      <span>
        Secrets are masked {where}: {HIDDEN_TEXT} stands for text that Statehouse does not keep.
      </span>
    </p>
  );
}
