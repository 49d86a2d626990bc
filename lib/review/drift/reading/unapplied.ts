/** Finds the part of a plan that the configuration asks for, as against the part that only undoes drift. */
import { overlaps } from "@/lib/core/diff/equality";
import { type Cause, objectKey } from "@/lib/core/diff/model";
import { doesSomething } from "@/lib/core/diff/planned-change";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { holdsUnknown, isList, isMap, valueAt } from "@/lib/core/terraform/value";
import { type Difference, differences, isUnset, meanTheSame, takenBack, withValuesAt } from "./differences";
import { fateOf } from "./fate";
import type { Surroundings } from "./outside";

interface Remainder {
  change: PlannedChange;
  /** It undoes drift, and shows no other reason to be in the plan. */
  onlyUndoes: boolean;
}

function ofRecreation(change: PlannedChange, gone: PlannedChange, { catalogue, configured }: Surroundings): Remainder {
  // The state has a list in the provider's form, and the plan in the configuration's, so they cannot be compared.
  const isEdit = (one: Difference): boolean =>
    configured.isMentioned(change.address, one.path) &&
    !holdsUnknown(one.after) &&
    !isUnset(one.after) &&
    !isList(one.after) &&
    !isMap(one.after) &&
    !meanTheSame(one);
  return { change, onlyUndoes: !differences(gone.before, change.after, catalogue.layout(change)).some(isEdit) };
}

function remainderOf(change: PlannedChange, drift: PlannedChange | undefined, around: Surroundings): Remainder {
  if (drift?.after === null && change.actions.join() === "create") return ofRecreation(change, drift, around);
  if (!drift?.after || change.before === null || change.after === null) return { change, onlyUndoes: false };
  const layout = around.catalogue.layout(change);
  const undone = differences(drift.before, drift.after, layout)
    .flatMap((one) => {
      const fate = fateOf(change, one.path);
      if (fate.is !== "changed") return [];
      const value = takenBack(valueAt(change.before, one.path), one, fate);
      const isBack = meanTheSame({ ...one, before: value, after: fate.value });
      return { path: one.path, value: isBack ? fate.value : value, isBack, isDrift: !meanTheSame(one, "in-order") };
    })
    .filter(({ isDrift }) => isDrift);
  if (undone.length === 0) return { change, onlyUndoes: false };

  const before = withValuesAt(change.before, undone);
  const replacePaths = change.replacePaths.filter(
    (path) => !undone.some((one) => one.isBack && overlaps(one.path, path)),
  );
  const replaces = change.actions.length > 1;
  const isEdit = (one: Difference): boolean =>
    !holdsUnknown(one.after) &&
    !meanTheSame(one, "in-order") &&
    // A replacement forgets what the provider had filled in.
    !(replaces && isUnset(one.after));
  const hasOwnReason =
    change.previousAddress !== undefined ||
    (replaces && (replacePaths.length > 0 || change.replacePaths.length === 0)) ||
    differences(before, change.after, layout).some(isEdit);
  return { change: { ...change, before, replacePaths }, onlyUndoes: !hasOwnReason };
}

/** `reported` is all the drift of the refresh. `causes` is asked only if something undoes drift. */
export function notYetApplied(
  changes: readonly PlannedChange[],
  reported: readonly PlannedChange[],
  around: Surroundings,
  causes: () => Map<string, Cause | undefined>,
): PlannedChange[] {
  const drift = new Map(reported.map((object) => [objectKey(object), object]));
  const remainders = changes
    .filter((change) => change.mode === "managed" && doesSomething(change))
    .map((change) => remainderOf(change, drift.get(objectKey(change)), around));
  const undoing = new Set(remainders.flatMap(({ change, onlyUndoes }) => (onlyUndoes ? change.address : [])));
  const causeOf = undoing.size > 0 ? causes() : undefined;
  return remainders.flatMap(({ change, onlyUndoes }) => {
    const cause = causeOf?.get(objectKey(change));
    if (cause?.kind !== "knock-on") return onlyUndoes ? [] : change;
    const followsDrift = cause.roots.every((root) => undoing.has(root));
    return followsDrift && (onlyUndoes || !cause.partly) ? [] : change;
  });
}
