import type { Counts } from "@/lib/core/diff/model";
import type { FindingCounts } from "@/lib/review/plans/model";
import type { PlanDetail } from "@/lib/review/plans/store";

function sum<Key extends string>(zero: Record<Key, number>, parts: Record<Key, number>[]): Record<Key, number> {
  const total = { ...zero };
  for (const part of parts) for (const key of Object.keys(total) as Key[]) total[key] += part[key];
  return total;
}

export function totalsOf(members: readonly Pick<PlanDetail, "revision">[]): {
  counts: Counts;
  findingCounts: FindingCounts;
} {
  const revisions = members.map(({ revision }) => revision);
  return {
    counts: sum(
      { add: 0, change: 0, destroy: 0, import: 0, forget: 0 },
      revisions.map(({ counts }) => counts),
    ),
    findingCounts: sum(
      { high: 0, medium: 0, low: 0 },
      revisions.map(({ findingCounts }) => findingCounts),
    ),
  };
}
