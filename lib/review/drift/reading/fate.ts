import type { PlannedChange } from "@/lib/core/terraform/model";
import { isUnknown, type Path, valueAt } from "@/lib/core/terraform/value";
import { type Difference, meanTheSame, type Side } from "./differences";
import type { Memory } from "./verdicts";

/** What a plan does with an attribute's real value. A refresh-only plan does not say, and nor does a destroy. */
export type Fate = { is: "changed"; value: Side } | { is: "kept" | "untold" };

/** `change` is "no-op" if the plan leaves the object alone, and undefined if it has no word on it. */
export function fateOf(change: PlannedChange | "no-op" | undefined, path: Path): Fate {
  if (change === "no-op") return { is: "kept" };
  if (!change || change.before === null || change.after === null) return { is: "untold" };
  if (path.some((_, depth) => isUnknown(valueAt(change.after, path.slice(0, depth + 1))))) return { is: "untold" };
  const [before, after] = [valueAt(change.before, path), valueAt(change.after, path)];
  return meanTheSame({ path, before, after }, "in-order") ? { is: "kept" } : { is: "changed", value: after };
}

/** The plan's own word on drift, or else that of the last normal plan. */
export function fateOfDrift(
  object: PlannedChange,
  drift: Difference,
  change: PlannedChange | "no-op" | undefined,
  memory: Memory,
): Fate {
  const verdict = memory.recall(object, drift);
  if (!verdict) return fateOf(change, drift.path);
  return verdict === "kept" ? { is: "kept" } : { is: "changed", value: drift.before };
}

/** The real value of a deleted object. */
export const GONE = { path: [], after: null };

export function isCreation(change: PlannedChange | "no-op" | undefined): boolean {
  return typeof change === "object" && change.actions.join() === "create";
}
