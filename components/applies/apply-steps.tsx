"use client";

import { clsx } from "clsx";
import { Check, CircleAlert, CircleDashed, CircleHelp, CircleX, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { StepState } from "@/lib/core/applies/model";
import type { ApplyDetail } from "@/lib/review/gate/report-json";
import { ChangeLink } from "./change-link";
import { elapsed, halfwayWords, stateWords } from "./progress-words";

const LOOKS: Record<StepState, [LucideIcon, className: string]> = {
  done: [Check, "text-success"],
  failed: [CircleX, "text-danger"],
  unknown: [CircleHelp, "text-warning"],
  halfway: [CircleAlert, "text-warning"],
  running: [LoaderCircle, "text-accent motion-safe:animate-spin"],
  waiting: [CircleDashed, "text-fg-subtle"],
};

const ACTION_WORDS: Record<string, string> = { delete: "destroy" };

export function StepIcon({ state }: { state: StepState }): ReactNode {
  const [Icon, className] = LOOKS[state];
  return <Icon aria-hidden className={clsx("size-3.5 shrink-0", className)} />;
}

export function ApplySteps({ apply }: { apply: ApplyDetail }): ReactNode {
  return (
    <ul aria-label="Resources" className="divide-y border-t empty:hidden">
      {apply.steps.map((step) => (
        <li key={step.key} className="flex gap-2.5 px-4 py-1.5 text-xs [&>svg]:mt-px">
          <StepIcon state={step.state} />
          <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-3">
            <ChangeLink changeKey={step.key} />
            <span className="text-fg-subtle">
              {step.actions.length > 1 ? "replace" : step.actions.map((action) => ACTION_WORDS[action] ?? action)}
            </span>
            {step.halfway && <span className="font-medium text-warning">{halfwayWords(step)}</span>}
            <span className="ml-auto text-fg-muted tabular-nums first-letter:uppercase">
              {stateWords(step.state, apply)}
              {step.seconds !== undefined && ` for ${elapsed(step.seconds)}`}
            </span>
          </div>
        </li>
      ))}
    </ul>
  );
}
