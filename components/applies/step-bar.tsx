import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { StepCounts, StepState } from "@/lib/core/applies/model";
import { statesIn } from "./progress-words";

const FILLS: Record<StepState, string> = {
  done: "bg-success-solid",
  failed: "bg-danger-solid",
  unknown: "bg-warning",
  halfway: "bg-warning",
  running: "bg-accent-solid",
  waiting: "bg-line-strong",
};

/** The counts beside it say the same in words. */
export function StepBar({ counts, className }: { counts: StepCounts; className?: string }): ReactNode {
  return (
    <div aria-hidden className={clsx("flex h-1.5 gap-px overflow-hidden rounded-full", className)}>
      {statesIn(counts).map((state) => (
        <div key={state} className={clsx("min-w-1 basis-0", FILLS[state])} style={{ flexGrow: counts[state] }} />
      ))}
    </div>
  );
}
