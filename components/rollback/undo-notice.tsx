import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { listed, plural } from "@/lib/core/text/words";
import { versionLabel } from "@/lib/state/apps/version-words";
import type { Undo } from "@/lib/writes/rollback/asked";
import { Untick } from "./picker";

const NAMED = 20;

/** What undoing one write does beyond the obvious, and what it leaves. */
export function UndoNotice({
  undo: { version, changedAgain, alreadyBack, outputs, whole },
}: {
  undo: Undo;
}): ReactNode {
  const one = changedAgain.length === 1;
  return (
    <>
      {whole && (
        <Callout title="Undoing this write rolls back the whole state">
          It left no state of this lineage that single resources could be put into.
        </Callout>
      )}
      {changedAgain.length > 0 && (
        <Callout
          tone="warning"
          title={`${plural(changedAgain.length, "resource")} changed again after ${versionLabel(version)}`}
          actions={<Untick addresses={changedAgain}>Untick {one ? "it" : "them"}</Untick>}
        >
          <code className="text-xs">{listed(changedAgain, NAMED)}</code>. Restoring {one ? "it" : "them"} undoes the
          later change too.
        </Callout>
      )}
      {alreadyBack.length > 0 && (
        <Callout title={`${plural(alreadyBack.length, "resource")} changed again, back to how it was before`}>
          <code className="text-xs">{listed(alreadyBack, NAMED)}</code>. There is nothing to restore there.
        </Callout>
      )}
      {outputs.length > 0 && (
        <Callout title={`This write also changed ${plural(outputs.length, "output")}`}>
          <code className="text-xs">{listed(outputs, NAMED)}</code>. A restore leaves outputs as they are, and the next
          apply works them out again.
        </Callout>
      )}
    </>
  );
}
