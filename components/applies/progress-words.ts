import { type StepCounts, type StepState, stepStates } from "@/lib/core/applies/model";
import type { ApplyDetail, ApplySummary } from "@/lib/review/gate/report-json";

type Standing = Pick<ApplySummary, "state" | "complete">;

/** Without the job's last report, a change that was waiting may have been made since. */
export function stateWords(step: StepState, { state, complete }: Standing): string {
  if (state === "running") {
    const words = { unknown: "no longer reported", halfway: "half replaced" };
    return step === "unknown" || step === "halfway" ? words[step] : step;
  }
  return {
    done: "applied",
    failed: "failed",
    running: "running",
    unknown: "started, result unknown",
    halfway: "half replaced",
    waiting: complete ? "never started" : "waiting when last heard",
  }[step];
}

export function totalOf(counts: StepCounts): number {
  return stepStates.reduce((sum, state) => sum + counts[state], 0);
}

const TOLD_IN_ORDER: StepState[] = ["done", "failed", "unknown", "halfway", "running", "waiting"];

export function statesIn(counts: StepCounts): StepState[] {
  return TOLD_IN_ORDER.filter((state) => counts[state] > 0);
}

export function countsInWords(counts: StepCounts, standing: Standing): string {
  return statesIn(counts)
    .map((state) => `${counts[state].toLocaleString("en")} ${stateWords(state, standing)}`)
    .join(" · ");
}

/** As Terraform writes it. */
export function elapsed(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours ? `${hours}h` : ""}${hours || minutes ? `${minutes}m` : ""}${seconds % 60}s`;
}

export function halfwayWords({ actions }: ApplyDetail["steps"][number]): string {
  return actions[0] === "delete" ? "The old object was destroyed." : "The new object was created.";
}
