import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { DialogClose } from "@/components/ui/dialog";
import { UntilMasked } from "./progress";

export function Outcome({ done }: { done: string }): ReactNode {
  return (
    <div className="space-y-4">
      <div role="status">
        <UntilMasked>
          <Callout tone="success" title="Done">
            {done}
          </Callout>
        </UntilMasked>
      </div>
      <div className="flex items-center justify-between gap-3">
        <p className="text-fg-subtle text-xs">Recorded in the audit log. Closing this stops nothing.</p>
        <DialogClose>
          <Button autoFocus>Close</Button>
        </DialogClose>
      </div>
    </div>
  );
}
