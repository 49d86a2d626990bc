import { History, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import type { HistoryLine } from "@/lib/review/attribution/history";
import { rollbackPath, undoPath } from "@/lib/state/apps/links";
import type { App, Version } from "@/lib/state/apps/tables";
import { canRestore, versionLabel } from "@/lib/state/apps/version-words";

function changedResources({ summary, comparedTo }: Version): boolean {
  if (!summary || summary.afterArchived || comparedTo === null) return false;
  return summary.add + summary.change + summary.destroy + summary.move + summary.data > 0;
}

function undoOf(app: App, { version, ownWrite, replaced }: HistoryLine): { href: string; label: string } | undefined {
  const isHead = version.id === app.headId;
  if (isHead && ownWrite?.kind === "rollback" && !ownWrite.restoredPart) {
    // There is no undo to a deletion or a damaged head.
    if (replaced?.status !== "indexed") return undefined;
    return { href: rollbackPath(app.id, replaced.id), label: "Undo this rollback" };
  }
  const lostTheState = isHead && app.stateId !== null && ["deleted", "empty", "unreadable"].includes(version.status);
  const undoable = version.status === "indexed" ? changedResources(version) : lostTheState;
  return undoable ? { href: undoPath(app.id, version.id), label: "Undo this write" } : undefined;
}

/** A row of History offers two opposite things: to take its change out, and to make its version the current one. */
export function RowActions({ app, line }: { app: App; line: HistoryLine }): ReactNode {
  const { version } = line;
  const undo = undoOf(app, line);
  const label = versionLabel(version);
  const mayRestore = canRestore(app, version);
  if (!undo && !mayRestore) return null;
  return (
    <div className="flex flex-wrap gap-1 lg:flex-col lg:items-end">
      {undo && (
        <ButtonLink size="sm" href={undo.href} title="Preview taking back only what this write changed">
          <Undo2 aria-hidden /> {undo.label}
        </ButtonLink>
      )}
      {mayRestore && (
        <ButtonLink
          size="sm"
          href={rollbackPath(app.id, version.id)}
          title={`Preview making ${label} the current state again, or restoring some of its resources`}
        >
          <History aria-hidden /> Roll back to {label}
        </ButtonLink>
      )}
    </div>
  );
}
