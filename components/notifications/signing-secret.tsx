"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { useAction } from "@/components/ui/use-action";
import type { WebhookJson } from "@/lib/access/notifications/webhooks";

export const SECRET_TITLE = "Copy the signing secret";

export function SigningSecret({ secret }: { secret: string }): ReactNode {
  return (
    <div className="space-y-4">
      <p className="text-fg-muted">
        The receiver needs it to check the <code>X-Statehouse-Signature</code> header. It is not shown again.
      </p>
      <CodeBlock code={secret} label="Copy the secret" />
      <div className="flex justify-end">
        <DialogClose>
          <Button variant="primary">Done</Button>
        </DialogClose>
      </div>
    </div>
  );
}

export function RotateSecret({ webhook: { id, name, secretStamp } }: { webhook: WebhookJson }): ReactNode {
  const [open, setOpen] = useState(false);
  const [secret, setSecret] = useState<string>();
  const rotate = useAction(async () => {
    // With the stamp, a second press or a second admin cannot replace a secret that is still being copied.
    const body = { newSecret: true, expected: { secretStamp } };
    setSecret((await api<{ secret: string }>(`/webhooks/${id}`, { method: "PATCH", body })).secret);
  });

  function show(wanted: boolean): void {
    if (rotate.pending && !secret) return;
    setOpen(wanted);
    setSecret(undefined);
    rotate.reset();
  }

  return (
    <Dialog
      title={secret ? SECRET_TITLE : `Rotate the secret of ${name}?`}
      trigger={<Button size="sm">Rotate secret</Button>}
      open={open}
      irreplaceable={secret !== undefined}
      onOpenChange={show}
    >
      {secret ? (
        <SigningSecret secret={secret} />
      ) : (
        <div className="space-y-4">
          <p className="text-fg-muted">
            The receiver will refuse messages until you give it the new secret, which is shown once. Every attempt from
            now on is signed with it, also for messages that are already queued.
          </p>
          <p className="text-fg-muted">
            A refused message is tried again for about a day, and you can retry it sooner.
          </p>
          {rotate.error && <Callout tone="danger">{rotate.error}</Callout>}
          <div className="flex justify-end gap-2">
            <DialogClose>
              <Button>Cancel</Button>
            </DialogClose>
            <Button variant="danger" pending={rotate.pending} onClick={() => rotate.run()}>
              Rotate
            </Button>
          </div>
        </div>
      )}
    </Dialog>
  );
}
