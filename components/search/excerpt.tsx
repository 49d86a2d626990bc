import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Match } from "@/lib/insight/search/match-schema";

function Marked({ children }: { children: string }): ReactNode {
  return <mark className="rounded-sm bg-change-soft font-semibold text-fg ring-1 ring-change/40">{children}</mark>;
}

/** An attribute, with the part that a search matched. */
export function Excerpt({
  match: { label, before, match, after },
  className,
}: {
  match: Match;
  className?: string;
}): ReactNode {
  return (
    <p className={clsx("font-mono text-fg-muted text-xs leading-5", className)}>
      <span className="text-fg-muted">{match ? label : <Marked>{label}</Marked>} = </span>
      {before}
      {match && <Marked>{match}</Marked>}
      {after}
    </p>
  );
}
