import type { PlannedChange } from "@/lib/core/terraform/model";
import { isUnknown, type Path, valueAt } from "@/lib/core/terraform/value";
import { meanTheSame, type Side } from "./differences";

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
