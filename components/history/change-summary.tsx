import type { ReactNode } from "react";
import { CountsBadge } from "@/components/ui/counts-badge";
import { plural } from "@/lib/core/text/words";
import type { Exchange } from "@/lib/insight/moves/exchanges";
import type { Summary } from "@/lib/state/apps/tables";

/** `+3 ~1 -0`, and what those totals leave out. What moved between apps is neither added nor destroyed. */
export function ChangeSummary({ summary, exchanges = [] }: { summary: Summary; exchanges?: Exchange[] }): ReactNode {
  if (summary.afterArchived)
    return <span className="text-fg-subtle text-xs">Not known: the one before is archived</span>;
  const moved = (way: Exchange["direction"]): number =>
    exchanges.flatMap(({ direction, resources }) => (direction === way ? resources : [])).length;
  const counts = { ...summary, add: summary.add - moved("from"), destroy: summary.destroy - moved("to") };
  const counted = counts.add + counts.change + counts.destroy > 0;
  const nothingElse = exchanges.length > 0 ? "See changes" : "No resource or output changed";
  const others = [
    summary.move > 0 && `${summary.move.toLocaleString("en")} moved`,
    summary.outputs > 0 && plural(summary.outputs, "output"),
    summary.data > 0 && !counted && plural(summary.data, "data source"),
  ].filter(Boolean);
  return (
    <span className="inline-flex flex-wrap items-baseline gap-x-2">
      {counted && <CountsBadge counts={counts} />}
      {(others.length > 0 || !counted) && (
        <span className="text-fg-subtle text-xs">{others.join(", ") || nothingElse}</span>
      )}
    </span>
  );
}
