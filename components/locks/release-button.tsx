"use client";

import { createContext, type FormEvent, type ReactNode, useContext, useEffect, useRef, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/textarea";
import { ifUnanswered } from "@/components/ui/unanswered";
import { useAction } from "@/components/ui/use-action";

const NO_ANSWER = "No answer came, so it may have been released. It is safe to press again.";

interface ChosenLock {
  appId: string;
  appLabel: string;
  lockId: string;
  who: string;
}

const Choose = createContext<(lock: ChosenLock, button: HTMLElement) => void>(() => {});

function ReleaseDialog({ appId, appLabel, lockId, who, onClose }: ChosenLock & { onClose: () => void }): ReactNode {
  const [reason, setReason] = useState("");
  const release = useAction(() =>
    api("/locks/release", { body: { app: appId, id: lockId, reason } }).catch(ifUnanswered(NO_ANSWER)),
  );

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    if (await release.run()) onClose();
  }

  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`Release the lock on ${appLabel}?`}
      description={`Make sure that the run of ${who} has ended. If it is still going, two runs can overwrite each other's state.`}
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
            <Button>{release.error ? "Close" : "Keep it"}</Button>
          </DialogClose>
          <Button type="submit" variant="danger" disabled={reason.trim() === ""} pending={release.pending}>
            Release lock
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

/** Holds the dialog above the rows, so that a refusal stays on screen when its lock's row goes. */
export function ReleaseScope({ children }: { children: ReactNode }): ReactNode {
  const [chosen, setChosen] = useState<ChosenLock>();
  const opener = useRef<HTMLElement>(null);
  // The dialog has no trigger of its own to give the focus back to.
  useEffect(() => {
    if (!chosen) opener.current?.focus();
  }, [chosen]);

  function choose(lock: ChosenLock, button: HTMLElement): void {
    opener.current = button;
    setChosen(lock);
  }

  return (
    <Choose value={choose}>
      {children}
      {chosen && <ReleaseDialog {...chosen} onClose={() => setChosen(undefined)} />}
    </Choose>
  );
}

export function ReleaseButton(lock: ChosenLock): ReactNode {
  const choose = useContext(Choose);
  return (
    <Button
      size="sm"
      aria-haspopup="dialog"
      aria-label={`Release the lock on ${lock.appLabel}`}
      onClick={(event) => choose(lock, event.currentTarget)}
    >
      Release
    </Button>
  );
}
