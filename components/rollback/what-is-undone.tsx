import type { ReactNode } from "react";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Link } from "@/components/ui/link";
import { listed, plural } from "@/lib/core/text/words";
import { planPath } from "@/lib/review/plans/links";
import type { Effects } from "@/lib/writes/rollback/preview";

function inWords({ diff: { counts, changes, outputs } }: Effects): string {
  const moves = changes.filter(({ previousAddress }) => previousAddress).length;
  const parts = [
    counts.add > 0 && `brings back ${plural(counts.add, "resource")}`,
    counts.change > 0 && `undoes ${plural(counts.change, "update")}`,
    moves > 0 && `undoes ${plural(moves, "move")}`,
    counts.destroy > 0 && `forgets ${plural(counts.destroy, "resource")}`,
    outputs.length > 0 && `changes ${plural(outputs.length, "output")}`,
  ].filter((part) => part !== false);
  return parts.length > 0 ? listed(parts) : "changes no managed resource's attributes";
}

/** The last thing read before the button: how much goes back, and whose approved work that is. */
export function WhatIsUndone({ effects, partial }: { effects: Effects; partial: boolean }): ReactNode {
  const { revertedPlans } = effects;
  const approved = plural(revertedPlans.length, "approved change");
  return (
    <section aria-label="What is undone" className="space-y-2">
      <p>In the state, this {inWords(effects)}.</p>
      {revertedPlans.length > 0 && (
        <div className="space-y-1 rounded-md border border-warning/30 bg-warning-soft px-3 py-2">
          <h3 className="font-semibold">{partial ? `It reverts work of ${approved}` : `It reverts ${approved}`}</h3>
          <ul className="max-h-40 space-y-1 overflow-y-auto">
            {revertedPlans.map(({ id, title, counts, outputs }) => (
              <li key={id} className="flex flex-wrap items-baseline gap-x-2">
                <Link href={planPath(id)} className="link wrap-anywhere min-w-0">
                  {title}
                </Link>
                <CountsBadge counts={counts} />
                <span className="text-fg-muted text-xs empty:hidden">
                  {[counts.move > 0 && `${counts.move.toLocaleString("en")} moved`, outputs && "outputs"]
                    .filter(Boolean)
                    .join(", ")}
                </span>
              </li>
            ))}
          </ul>
          <p className="text-fg-muted text-xs">The infrastructure keeps those changes, and the state forgets them.</p>
        </div>
      )}
    </section>
  );
}
