"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/textarea";
import { useAction } from "@/components/ui/use-action";

interface ReleaseButtonProps {
  appId: string;
  appLabel: string;
  lockId: string;
  who: string;
}

export function ReleaseButton({ appId, appLabel, lockId, who }: ReleaseButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  const [reason, setReason] = useState("");
  const release = useAction(() => api("/locks/release", { body: { app: appId, id: lockId, reason } }));

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    if (await release.run()) setOpen(false);
  }

  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      title={`Release the lock on ${appLabel}?`}
      description={`Make sure that the run of ${who} has ended. If it is still going, two runs can overwrite each other's state.`}
      trigger={
        <Button size="sm" aria-label={`Release the lock on ${appLabel}`}>
          Release
        </Button>
      }
    >
      <form onSubmit={submit} className="space-y-3">
        {lockId && (
          <p className="wrap-anywhere text-fg-muted">
            It is released only if its id is still <code className="text-xs">{lockId}</code>.
          </p>
        )}
        <Field label="Reason" hint="Shown in the audit log. Known secrets in it are masked.">
          <Textarea
            rows={2}
            maxLength={2000}
            required
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
        </Field>
        {release.error && <Callout tone="danger">{release.error}</Callout>}
        <div className="flex justify-end gap-2">
          <DialogClose>
            <Button>Keep it</Button>
          </DialogClose>
          <Button type="submit" variant="danger" disabled={reason.trim() === ""} pending={release.pending}>
            Release lock
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
