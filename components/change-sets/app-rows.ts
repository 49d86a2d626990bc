/** Which of a set's apps are listed, and what is said beside each. */
import { isExternal } from "@/lib/core/terraform/external-state";
import { listed } from "@/lib/core/text/words";
import type { PlanState } from "@/lib/insight/change-sets/state";
import { outcomesOf } from "./earlier-applies";
import type { LiveSet } from "./set-context";

/** More than this would push the changes out of reach. */
const APPS_AT_FIRST = 12;

/** Of the apps that are folded away. */
export type Group = "more" | "reviewed" | "empty";

/** Such a plan is never folded away. */
function needsAttention(plan: PlanState): boolean {
  const { status, current, errored } = plan;
  if (outcomesOf([plan]).some(({ result }) => result === "differs" || result === "no-state")) return true;
  if (status === "applied") return false;
  return (
    !current ||
    errored ||
    plan.standing.lacks.includes("failed-check") ||
    ["failed", "stale", "closed", "applying"].includes(status)
  );
}

/** `position` counts the apps that are listed before it. */
export function groupOf(plan: PlanState, position: number, { shown }: Pick<LiveSet, "shown">): Group | "listed" {
  const reading = shown.get(plan.id);
  if (needsAttention(plan)) return "listed";
  // One that will go stale is empty only because it read the old values.
  const isUntouched = plan.noChanges && plan.appliedEarlier.length === 0 && plan.goesStale.length === 0;
  if (isUntouched && !reading?.since) return "empty";
  if (reading?.reviewed && reading.revision === plan.revision) return "reviewed";
  return position < APPS_AT_FIRST || plan.findingCounts.high > 0 ? "listed" : "more";
}

function isSettled({ status, noChanges }: PlanState): boolean {
  return status === "applied" || status === "closed" || (status === "approved" && noChanges);
}

/** It names only those that the plan still waits for. */
function turnOf({ status, after, goesStale }: PlanState, { plans, named }: Pick<LiveSet, "plans" | "named">): string {
  if (status === "applied" || status === "closed") return "";
  const awaited = plans.flatMap((other) => (after.includes(other.id) && !isSettled(other) ? other.id : []));
  if (goesStale.length === 0) return awaited.length > 0 ? `After ${named(awaited, 3)}.` : "";
  const first = awaited.length > 0 ? awaited : goesStale.map((threat) => threat.plan);
  return `After ${named(first, 3)}, and must then be planned again.`;
}

export function remarksOn(plan: PlanState, set: Pick<LiveSet, "plans" | "named">): string {
  const { status, standing, current } = plan;
  const { approvers, approvalsNeeded, needed, lacks, reasons } = standing;
  const isPlain = lacks.join() === "approval" && approvalsNeeded === 1 && needed.length === 0;
  const saysWhy = !isPlain && !["applied", "applying", "closed"].includes(status);
  return [
    !current && status !== "applied" && "It is for an earlier commit.",
    ...(saysWhy ? reasons : []),
    status === "open" && approvers.length > 0 && `Approved by ${listed(approvers.map(({ name }) => name))}.`,
    turnOf(plan, set),
    isExternal(plan.app) && "The result will not be checked: Statehouse cannot read its state.",
  ]
    .filter(Boolean)
    .join(" ");
}
