import { groupBy } from "@/lib/core/lists/group-by";
import { plural } from "@/lib/core/text/words";
import type { PlanOnScreen } from "@/lib/insight/change-sets/screen";
import type { PlanState } from "@/lib/insight/change-sets/state";
import type { Verdict } from "@/lib/review/plans/review-model";

export interface Coverage {
  /** Each is at the revision that is on screen. */
  covered: PlanState[];
  leftOut: { reason: string; planIds: string[] }[];
}

const UNSEEN = "Its latest plan came after you opened this page.";

/** The plans that a verdict would be recorded on, and why it would pass the others over. */
export function coverageOf(
  plans: readonly PlanState[],
  shown: ReadonlyMap<string, PlanOnScreen>,
  verdict: Verdict,
): Coverage {
  const reasonOf = ({ id, revision, leftOut }: PlanState): string | undefined =>
    shown.get(id)?.revision === revision ? (leftOut[verdict] ?? undefined) : UNSEEN;
  // An objection to a plan without changes stands until its author lifts it.
  const wanting = plans.filter(({ noChanges, ownVerdict }) => !noChanges || ownVerdict);
  return {
    covered: wanting.filter((plan) => !reasonOf(plan)),
    leftOut: Array.from(groupBy(wanting, reasonOf), ([reason, same]) => ({
      reason,
      planIds: same.map(({ id }) => id),
    })),
  };
}

const MOST_REASONS = 2;

/** Why the reader can approve nothing. What is applied needs no excuse, and a reason of only some plans names them. */
export function whyNoApproval(
  plans: readonly PlanState[],
  shown: ReadonlyMap<string, PlanOnScreen>,
  named: (planIds: readonly string[], limit?: number) => string,
): string {
  const unapplied = plans.filter(({ status }) => status !== "applied");
  const { covered, leftOut } = coverageOf(unapplied, shown, "approve");
  if (covered.length > 0) return "";
  return leftOut
    .slice(0, MOST_REASONS)
    .map(({ reason, planIds }) => (planIds.length === plans.length ? reason : `${named(planIds, 2)}: ${reason}`))
    .join(" ");
}

/** Empty if the reader has none. A verdict is spent once its plan's apply begins, so those are not counted. */
export function ownVerdictsInWords(plans: readonly PlanState[]): string {
  const given = (verdict: Verdict): number => plans.filter(({ ownVerdict }) => ownVerdict === verdict).length;
  const own = [
    given("approve") > 0 && `approved ${plural(given("approve"), "plan")}`,
    given("request-changes") > 0 && `requested changes to ${plural(given("request-changes"), "plan")}`,
  ].filter(Boolean);
  if (own.length === 0) return "";
  const hasBegun = plans.some(
    ({ status, appliedEarlier }) => appliedEarlier.length > 0 || ["applying", "applied", "failed"].includes(status),
  );
  return `${hasBegun ? "Of what is left to apply, you" : "You"} ${own.join(" and ")}.`;
}
