import { groupBy } from "@/lib/core/lists/group-by";
import { Catalogue } from "@/lib/core/providers/catalogue";
import type { Layout } from "@/lib/core/providers/layout";
import type { ProviderSchema } from "@/lib/core/providers/model";
import { compareIdentities } from "@/lib/core/terraform/address";
import type { Check, Instance, Output, State, StateHeader } from "@/lib/core/terraform/model";
import type { Value } from "@/lib/core/terraform/value";
import { listed } from "@/lib/core/text/words";
import { pathLabel } from "./cursor";
import { canonical } from "./equality";
import { flattenBoth } from "./flat";
import { type AttributeChange, type Change, type Counts, type Diff, displacedKey, objectKey } from "./model";
import { findMoves, type Move } from "./moves";
import { distinctiveId, isAnotherObject } from "./object-identity";
import { changeOf, compareObjects, type NamedValue, namedChanges, noCounts } from "./objects";
import { stateNotices } from "./state-notices";

/** Instances that both sides share may be left out. */
export type StateSide = Pick<State, "instances" | "outputs"> & Partial<StateHeader> & { checks?: Check[] };

type Compare = typeof compareObjects;

export interface StateDiffOptions {
  /** An object that comes or goes has no rows or values. That spares most of the work of counting. */
  brief?: boolean;
  /** Besides the shipped ones. */
  schemas?: readonly ProviderSchema[];
}

export function diffStates(before: StateSide, after: StateSide, { brief, schemas }: StateDiffOptions = {}): Diff {
  const catalogue = new Catalogue(schemas);
  const compare: Compare = brief ? () => ({ rows: [], before: null, after: null }) : compareObjects;
  const old = new Map(before.instances.map((instance) => [objectKey(instance), instance]));
  const next = new Map(after.instances.map((instance) => [objectKey(instance), instance]));
  const departed = before.instances.filter((instance) => next.get(objectKey(instance))?.id !== instance.id);
  const arrived = after.instances.filter((instance) => old.get(objectKey(instance))?.id !== instance.id);
  const left = departed.filter((instance) => !isSameObject(instance, next.get(objectKey(instance))));
  const moves = findMoves(
    left,
    arrived.filter((instance) => !isSameObject(old.get(objectKey(instance)), instance)),
  );
  const movedAway = new Set([...moves.values()].map(({ from }) => from));
  const unmoved = left.filter((instance) => !movedAway.has(instance));
  // An object that a new one follows is part of that replacement. One that a moved object follows is simply gone.
  const removed = new Set(
    unmoved.filter((instance) => {
      const successor = next.get(objectKey(instance));
      return !successor || moves.has(successor);
    }),
  );
  const formerHomes = groupBy(unmoved, objectId);
  const sameFormat = before.format === after.format;

  const counts = noCounts();
  const changes: Change[] = [];
  for (const instance of [...removed, ...arrived].sort(compareIdentities)) {
    const key = objectKey(instance);
    const move = moves.get(instance);
    const occupant = old.get(key);
    const previous = move?.from ?? (occupant && movedAway.has(occupant) ? undefined : occupant);
    const change = removed.has(instance)
      ? deletion(instance, compare, next.has(key))
      : previous
        ? edit(previous, instance, move, catalogue.layout(instance))
        : creation(instance, compare);
    if (change.bookkeeping && change.notes.length === 0) {
      // Two formats of one state differ in what they leave out, not in their objects.
      if (!sameFormat) continue;
      if (previous && onlySetsReordered(previous, instance, catalogue.layout(instance))) continue;
      change.notes.push("Only data that Terraform or the provider keeps for itself changed.");
    }
    count(counts, change);
    const [origin, ...others] = formerHomes.get(objectId(instance) ?? "") ?? [];
    const deposedOrRestored = origin && others.length === 0 && origin.deposed !== instance.deposed;
    if (deposedOrRestored && (change.action === "create" || change.action === "replace")) {
      change.notes.push(`This object was at ${objectKey(origin)} before.`);
      // It was neither made here nor destroyed there.
      counts.add--;
      counts.destroy--;
      formerHomes.delete(objectId(instance) ?? "");
    }
    changes.push(change);
  }
  const outputs = namedChanges(outputsOf(before.outputs), outputsOf(after.outputs));
  return { counts, changes, outputs, notices: stateNotices(before, after, changes.length + outputs.length > 0) };
}

function isSameObject(before: Instance | undefined, after: Instance | undefined): boolean {
  return before !== undefined && after !== undefined && !isAnotherObject(before, after);
}

function onlySetsReordered({ attributes: old }: Instance, { attributes: next }: Instance, layout?: Layout): boolean {
  return canonical(old) !== canonical(next) && canonical(old, layout) === canonical(next, layout);
}

function objectId(instance: Instance): string | undefined {
  const id = instance.mode === "managed" ? distinctiveId(instance) : undefined;
  return id && `${instance.type} ${id}`;
}

function outputsOf(outputs: Output[]): Map<string, NamedValue> {
  return new Map(outputs.map((output) => [output.name, output]));
}

function count(counts: Counts, { mode, action, bookkeeping }: Change): void {
  if (mode !== "managed" || bookkeeping) return;
  if (action === "create" || action === "replace") counts.add++;
  if (action === "delete" || action === "replace") counts.destroy++;
  if (action === "update") counts.change++;
}

const TAINTED = "It is tainted: the next apply replaces it.";

function creation(instance: Instance, compare: Compare): Change {
  const notes = instance.deposed
    ? ["It is deposed: it was replaced but still exists, and the next apply destroys it."]
    : [];
  if (instance.tainted) notes.push(TAINTED);
  return changeOf(instance, "create", compare(null, instance.attributes), notes);
}

function deletion(instance: Instance, compare: Compare, displaced: boolean): Change {
  const notes = instance.deposed ? ["It was deposed: left over from an earlier replacement."] : [];
  if (displaced) notes.push("Another object has since moved to its address.");
  const change = changeOf(instance, "delete", compare(instance.attributes, null), notes);
  return displaced ? { ...change, key: displacedKey(instance) } : change;
}

function comparable(before: Instance, after: Instance): [Value, Value] {
  if (before.flat === after.flat) return [before.attributes, after.attributes];
  if (before.flat) return flattenBoth(before.attributes, after.attributes);
  const [flat, nested] = flattenBoth(after.attributes, before.attributes);
  return [nested, flat];
}

function edit(before: Instance, after: Instance, move: Move | undefined, layout: Layout | undefined): Change {
  const comparison = compareObjects(...comparable(before, after), { layout });
  const replaced = !move && isAnotherObject(before, after);
  const notes = move ? [`Taken as a move because ${move.evidence}.`] : [];
  if (replaced) notes.push("It has a new id, so it is a new object.");
  else if (!move && after.mode === "managed" && comparison.rows.some(isRewrittenId))
    notes.push("Its id is only written another way, so it is the same object.");
  if (after.tainted && (replaced || !before.tainted)) notes.push(TAINTED);
  if (before.tainted && !after.tainted)
    notes.push(replaced ? "The old object was tainted." : "It is no longer tainted.");
  const edited = comparison.rows.length > 0 || before.tainted !== after.tainted;
  notes.push(...recordNotes(before, after, move !== undefined || replaced));
  const change = changeOf(after, replaced ? "replace" : move && !edited ? "move" : "update", comparison, notes);
  if (move) change.previousAddress = before.address;
  else if (!edited) change.bookkeeping = true;
  return change;
}

function isRewrittenId({ label, op, before, after }: AttributeChange): boolean {
  return label === "id" && op === "change" && Boolean(before) && Boolean(after);
}

/** What changed in Terraform's records of the object. A move or replacement rewrites its dependencies as a matter of course. */
function recordNotes(before: Instance, after: Instance, rewritten: boolean): string[] {
  const notes: string[] = [];
  const differences = (old: string[], next: string[], gained: string, lost: string): void => {
    const [had, has] = [new Set(old), new Set(next)];
    const [added, removed] = [next.filter((item) => !had.has(item)), old.filter((item) => !has.has(item))];
    if (added.length > 0) notes.push(`${gained} ${listed(added)}.`);
    if (removed.length > 0) notes.push(`${lost} ${listed(removed)}.`);
  };
  const providerOf = ({ provider, providerAlias }: Instance): string =>
    providerAlias ? `${provider}.${providerAlias}` : provider;
  if (providerOf(before) !== providerOf(after))
    notes.push(`Its provider changed from ${providerOf(before)} to ${providerOf(after)}.`);
  if ((before.schemaVersion ?? 0) !== (after.schemaVersion ?? 0)) {
    notes.push(
      `Its schema version changed from ${before.schemaVersion ?? 0} to ${after.schemaVersion ?? 0}, which can reshape attributes.`,
    );
  }
  if (before.flat !== after.flat)
    notes.push("One side has the flat attributes of state format 3, so both are compared in that form.");
  differences(
    before.marks.map(pathLabel),
    after.marks.map(pathLabel),
    "Now marked sensitive:",
    "No longer marked sensitive:",
  );
  if (rewritten) return notes;
  differences(before.dependencies, after.dependencies, "It now depends on", "It no longer depends on");
  if (canonical(before.identity) !== canonical(after.identity))
    notes.push("The identity that the provider records for it changed.");
  return notes;
}
