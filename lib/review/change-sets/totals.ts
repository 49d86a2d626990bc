import type { Counts } from "@/lib/core/diff/model";
import type { FindingCounts } from "@/lib/review/plans/model";
import type { PlanDetail } from "@/lib/review/plans/store";

interface Totals {
  counts: Counts;
  findingCounts: FindingCounts;
}

function sum<Key extends string>(zero: Record<Key, number>, parts: Record<Key, number>[]): Record<Key, number> {
  const total = { ...zero };
  for (const part of parts) for (const key of Object.keys(total) as Key[]) total[key] += part[key];
  return total;
}

export function addUp(plans: readonly Totals[]): Totals {
  return {
    counts: sum(
      { add: 0, change: 0, destroy: 0, import: 0, forget: 0 },
      plans.map(({ counts }) => counts),
    ),
    findingCounts: sum(
      { high: 0, medium: 0, low: 0 },
      plans.map(({ findingCounts }) => findingCounts),
    ),
  };
}

export function totalsOf(members: readonly Pick<PlanDetail, "revision">[]): Totals {
  return addUp(members.map(({ revision }) => revision));
}
