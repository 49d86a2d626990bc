import { clsx } from "clsx";
import type { ReactNode } from "react";
import { plural } from "@/lib/core/text/words";

interface CountsBadgeProps {
  counts: { add: number; change: number; destroy: number; import?: number; forget?: number };
  /** Only a plan says that it destroys. What leaves a state may live on, as after `state rm`. */
  planned?: boolean;
  /** How many outputs change. It stands in for totals that are all zero. */
  outputs?: number;
  className?: string;
}

/** `+3 ~1 -0`, with imports and forgets only when there are some. */
export function CountsBadge({ counts, planned, outputs, className }: CountsBadgeProps): ReactNode {
  const parts = [
    { symbol: "+", word: "added", count: counts.add, colour: "text-add" },
    { symbol: "~", word: "changed", count: counts.change, colour: "text-change" },
    { symbol: "-", word: planned ? "destroyed" : "removed", count: counts.destroy, colour: "text-remove" },
    ...(counts.import ? [{ symbol: "←", word: "imported", count: counts.import, colour: "text-move" }] : []),
    ...(counts.forget ? [{ symbol: ".", word: "forgotten", count: counts.forget, colour: "text-replace" }] : []),
  ];
  if (outputs && parts.every(({ count }) => count === 0))
    return (
      <span className={clsx("whitespace-nowrap font-medium text-change text-xs", className)}>
        {plural(outputs, "output")}
      </span>
    );
  const label = parts.map(({ count, word }) => `${count} ${word}`).join(", ");
  return (
    <span
      role="img"
      aria-label={label}
      title={label}
      className={clsx("whitespace-nowrap font-mono text-xs", className)}
    >
      {parts.map(({ symbol, count, colour }, position) => (
        <span key={symbol} className={count ? clsx("font-semibold", colour) : "text-fg-subtle"}>
          {`${position > 0 ? " " : ""}${symbol}${count.toLocaleString("en")}`}
        </span>
      ))}
    </span>
  );
}
