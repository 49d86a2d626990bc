"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { ifUnanswered } from "@/components/ui/unanswered";
import { useAction } from "@/components/ui/use-action";
import { NameField } from "./name-field";

const NO_ANSWER = "No answer came, so it may have been done. If it was, this page shows that as soon as it can.";

interface RequestActionsProps {
  id: string;
  appName: string;
  mayConfirm: boolean;
  partial: boolean;
}

export function RequestActions({ id, appName, mayConfirm, partial }: RequestActionsProps): ReactNode {
  const [typed, setTyped] = useState("");
  const confirm = useAction(() => api(`/rollbacks/${id}/confirm`, { method: "POST" }).catch(ifUnanswered(NO_ANSWER)));
  const cancel = useAction(() => api(`/rollbacks/${id}/cancel`, { method: "POST" }).catch(ifUnanswered(NO_ANSWER)));
  const error = confirm.error ?? cancel.error;
  return (
    <div className="space-y-3">
      {mayConfirm && <NameField appName={appName} typed={typed} onType={setTyped} />}
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="flex flex-wrap gap-2">
        {mayConfirm && (
          <Button
            variant="danger"
            disabled={typed.trim() !== appName.trim() || cancel.pending}
            pending={confirm.pending}
            onClick={() => confirm.run()}
          >
            Confirm and {partial ? "restore" : "roll back"}
          </Button>
        )}
        <Button disabled={confirm.pending} pending={cancel.pending} onClick={() => cancel.run()}>
          Cancel the request
        </Button>
      </div>
    </div>
  );
}
