/** Finds, in all that a refresh reports, what really changed outside Terraform. */
import { objectKey } from "@/lib/core/diff/model";
import { matchesAny } from "@/lib/core/findings/select";
import { MIRRORS } from "@/lib/core/findings/undone-drift";
import type { Catalogue } from "@/lib/core/providers/catalogue";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { type Path, valueAt } from "@/lib/core/terraform/value";
import type { Configured } from "./configured";
import { type Difference, differences, meanTheSame, type Side, withValuesAt } from "./differences";
import { type Fate, fateOfDrift, GONE, isCreation } from "./fate";
import type { Aside, AsideReason } from "./model";
import { changesByItself } from "./read-only";
import type { Accountant } from "./repeats";
import { isIdlePort } from "./security-groups";
import type { Memory } from "./verdicts";

export interface Surroundings {
  catalogue: Catalogue;
  configured: Configured;
  account: Accountant;
  memory: Memory;
  changeOf(object: PlannedChange): PlannedChange | "no-op" | undefined;
  /** Of each object, the attributes on which there is a high finding. */
  alarming(objects: PlannedChange[]): Map<string, Set<string>>;
}

interface Judged extends Difference {
  /** Without it, it counts. `rewritten` is not worth listing. */
  reason?: AsideReason | "rewritten";
}

function differsAt({ before, after }: PlannedChange, path: Path): boolean {
  return !meanTheSame({ path, before: valueAt(before, path), after: valueAt(after, path) });
}

/** A tag is in two maps. It counts once, and not at all if it only moves between them as a provider's defaults change. */
function isSecondCopy(object: PlannedChange, path: Path): boolean {
  const [name, ...key] = path;
  return MIRRORS.some(({ types, own, real }) => {
    if ((name !== own && name !== real) || !matchesAny(types, object.type)) return false;
    if (name === real) return differsAt(object, [own, ...key]);
    // Only where the second map has the tag on a side does it tell anything.
    const holds = [object.before, object.after].some((side) => valueAt(side, [real, ...key]) !== undefined);
    return holds && !differsAt(object, [real, ...key]);
  });
}

function isRewritten(difference: Difference, fate: Fate, isMentioned: boolean): boolean {
  if (!meanTheSame(difference)) return false;
  if (meanTheSame(difference, "in-order")) return true;
  // Only the order differs. That counts if the plan puts it back, or would.
  if (fate.is === "changed") return !meanTheSame({ ...difference, after: fate.value }, "in-order");
  return !(fate.is === "untold" && isMentioned && difference.ordered);
}

function judged(object: PlannedChange, difference: Difference, around: Surroundings): Judged {
  const { configured } = around;
  const { address } = object;
  const { path, after } = difference;
  const fate = fateOfDrift(object, difference, around.changeOf(object), around.memory);
  if (fate.is !== "untold" && !meanTheSame(difference, "in-order"))
    around.memory.note(object, difference, fate.is === "kept" ? "kept" : "undone");
  const isMentioned = configured.isMentioned(address, path);
  if (isRewritten(difference, fate, isMentioned) || isSecondCopy(object, path) || isIdlePort(object.after, path))
    return { ...difference, reason: "rewritten" };
  if (fate.is === "changed") return difference;

  let before: Side = difference.before;
  const accounted = around.account(object, difference);
  const isLeftToOthers = !isMentioned && (fate.is === "kept" || configured.fromSource);
  if (accounted && (accounted.managed || isLeftToOthers)) {
    if (meanTheSame({ path, before: accounted.expected, after })) return { ...difference, reason: "repeated" };
    before = accounted.expected;
  }
  const rest = { ...difference, before };
  if (configured.isIgnored(address, path)) return { ...rest, reason: "ignored" };
  // A block may hold attributes that the service sets, but a map's keys are the author's own.
  const isAuthored = isMentioned && typeof path.at(-2) !== "number";
  if (!isAuthored && changesByItself(object, path, before, after)) return { ...rest, reason: "read-only" };
  // A plan would take a tag off again, whether or not the block has any, unless it is told to ignore them.
  const isOwnLabel = path[0] === "tags";
  const agrees = fate.is === "kept" && !accounted?.managed && (isOwnLabel || configured.isSet(address, path));
  return agrees ? { ...rest, reason: "agreed" } : rest;
}

/** The object as it is, beside itself with only these attributes as they were. */
export function withOnly(object: PlannedChange, drifted: Difference[]): PlannedChange {
  const edits = drifted.map(({ path, before }) => ({ path, value: before }));
  return { ...object, before: withValuesAt(object.after, edits), marksBefore: object.marksAfter };
}

export interface Outside {
  /** Each differs from its `before` in the drift that counts, and in nothing else. */
  drift: PlannedChange[];
  aside: Aside[];
  /** Some object differs only as providers rewrite values. That shows that the plan refreshed. */
  rewritten: boolean;
}

export function changedOutside(reported: readonly PlannedChange[], around: Surroundings): Outside {
  const objects = reported.map((object) => {
    const found =
      object.after === null ? [] : differences(object.before, object.after, around.catalogue.layout(object));
    return { object, all: found.map((difference) => judged(object, difference, around)) };
  });
  // No configuration makes it harmless that SSH is open to the world.
  const mayAlarm = ({ reason }: Judged): boolean =>
    reason === "ignored" || reason === "agreed" || reason === "read-only";
  const alarming = around.alarming(
    objects.flatMap(({ object, all }) => (all.some(mayAlarm) ? withOnly(object, all.filter(mayAlarm)) : [])),
  );
  const outside: Outside = { drift: [], aside: [], rewritten: false };
  for (const { object, all } of objects) {
    const counts = (one: Judged): boolean =>
      !one.reason || (mayAlarm(one) && Boolean(alarming.get(objectKey(object))?.has(String(one.path[0]))));
    const drifted = all.filter(counts);
    if (object.after === null && isCreation(around.changeOf(object))) around.memory.note(object, GONE, "undone");
    if (object.after === null) outside.drift.push(object);
    else if (drifted.length > 0) outside.drift.push(withOnly(object, drifted));
    for (const one of all) {
      const { path, reason, before } = one;
      if (reason === "rewritten") outside.rewritten ||= before === null && path.length === 1 && meanTheSame(one);
      else if (reason && !counts(one)) outside.aside.push({ address: object.address, path, reason });
    }
  }
  return outside;
}
