import type { ReactNode } from "react";
import { type Departures, departuresInWords } from "@/lib/state/apps/departures";

export function LeftState({ left, limit }: { left: Departures | null; limit: number }): ReactNode {
  if (!left || left.count === 0) return null;
  return (
    <p className="text-[13px] text-fg-muted">
      No longer in the state: <span className="font-mono text-fg text-xs">{departuresInWords(left, limit)}</span>
    </p>
  );
}
