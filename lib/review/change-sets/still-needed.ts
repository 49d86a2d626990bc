import { groupBy } from "@/lib/core/lists/group-by";
import { listed } from "@/lib/core/text/words";

interface Planned {
  id: string;
  label: string;
  needsDestroyed: string[];
}

/** A warning for each app that a set destroys whole while others in it go on depending on it. */
export function stillNeeded(plans: readonly Planned[]): string[] {
  const needs = plans.flatMap(({ label, needsDestroyed }) => needsDestroyed.map((id) => ({ id, label })));
  const byDestroyed = groupBy(needs, ({ id }) => id);
  return plans.flatMap(({ id, label }) => {
    const dependants = byDestroyed.get(id)?.map((need) => need.label);
    if (!dependants) return [];
    const verb = dependants.length > 1 ? "depend" : "depends";
    return `${label} is destroyed whole, but ${listed(dependants)} still ${verb} on it and may no longer plan.`;
  });
}
