import type { PlanState } from "@/lib/insight/change-sets/state";

/** What became of each app, in its earlier applies too. `id` is of the app's present plan. */
export function outcomesOf(plans: readonly PlanState[]): Pick<PlanState, "id" | "result" | "noChanges">[] {
  return plans.flatMap((plan) => [
    ...plan.appliedEarlier.map(({ result }) => ({ id: plan.id, result, noChanges: false })),
    plan,
  ]);
}
