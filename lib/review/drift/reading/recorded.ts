/**
 * Any apply writes what its refresh found into the state, and later plans then report no drift, although the change by
 * hand is still there. So what an earlier check found is taken out of the state's side again.
 */
import { objectKey } from "@/lib/core/diff/model";
import { matchesAny } from "@/lib/core/findings/select";
import { MIRRORS } from "@/lib/core/findings/undone-drift";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { type Path, valueAt } from "@/lib/core/terraform/value";
import { differences, meanTheSame, takenBack, withValuesAt } from "./differences";
import { fateOfDrift, GONE, isCreation } from "./fate";
import type { Surroundings } from "./outside";
import type { Verdicts } from "./verdicts";

export interface Earlier {
  drift: readonly PlannedChange[];
  verdicts: Verdicts;
  /** It had a high or medium finding. */
  isGrave(object: PlannedChange, path: Path): boolean;
}

/** Where a provider keeps a tag a second time. */
function copiesOf({ type, before }: PlannedChange, [name, ...key]: Path): Path[] {
  const mirrors = MIRRORS.filter(
    ({ types, own, real }) => own === name && matchesAny(types, type) && valueAt(before, [real]),
  );
  return mirrors.map(({ real }) => [real, ...key]);
}

/**
 * It still counts if the plan would undo it, or if it is grave and no plan ever would. `found` has the objects as the
 * refresh found them.
 */
export function withRecordedDrift(
  reported: readonly PlannedChange[],
  found: readonly PlannedChange[],
  earlier: Earlier,
  around: Surroundings,
): PlannedChange[] {
  const objects = new Map(reported.map((object) => [objectKey(object), object]));
  const steady = new Map(found.map((object) => [objectKey(object), object]));
  for (const old of earlier.drift) {
    const key = objectKey(old);
    const change = around.changeOf(old);
    if (old.after === null) {
      const isStillGone = isCreation(change) || (!steady.has(key) && around.memory.recall(old, GONE));
      if (!objects.has(key) && isStillGone) objects.set(key, old);
      continue;
    }
    const unreported = steady.get(key);
    const now = objects.get(key) ?? (unreported && { ...unreported, actions: ["update"], before: unreported.after });
    if (
      !now?.after ||
      !meanTheSame({ path: [], before: valueAt(old.after, ["id"]), after: valueAt(now.after, ["id"]) })
    )
      continue;
    const edits = differences(old.before, old.after, around.catalogue.layout(old)).flatMap((drift) => {
      const { path } = drift;
      const isBeyondPlans = earlier.isGrave(old, path) && !around.configured.isMentioned(old.address, path);
      const [stored, real] = [valueAt(now.before, path), valueAt(now.after, path)];
      const fate = fateOfDrift(old, { ...drift, after: real }, change, around.memory);
      const planned = fate.is === "changed" ? fate : undefined;
      const isStillThere = !meanTheSame({ path, before: takenBack(real, drift, planned), after: real });
      if (!isStillThere || !(planned || isBeyondPlans)) return [];
      return [path, ...copiesOf(now, path)].map((place) => ({ path: place, value: takenBack(stored, drift, planned) }));
    });
    if (edits.length > 0) objects.set(key, { ...now, before: withValuesAt(now.before, edits) });
  }
  return [...objects.values()];
}
