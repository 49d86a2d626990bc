import { compareIdentities } from "@/lib/core/terraform/address";
import type { Check, Instance, Output, State } from "@/lib/core/terraform/model";
import { objectName, openRaw, type RawInstance, type RawState } from "@/lib/core/terraform/raw";
import type { Path } from "@/lib/core/terraform/value";
import { digestOf, inKeyOrder, instanceId, sameInstance } from "./digest";
import { locateMarks } from "./guides";
import { Masking } from "./masking";
import type { Lessons, MaskingContext } from "./model";
import { markedName, markedResource } from "./subjects";
import type { Subject } from "./walker";

export interface MaskedState {
  state: State;
  /** Of every instance, skipped or not, in `compareIdentities` order. */
  ids: string[];
  lessons(): Lessons;
}

type Contents = Pick<RawState, "instances" | "outputs" | "unshown">;

function marksOf(instance: RawInstance, missing: "covers-parent" | "expected"): Path[] {
  return locateMarks(openRaw(instance.attributes), instance.marks, missing);
}

function subjectOf(instance: RawInstance, masking: Masking): Subject {
  return masking.subjects.attributes(instance, openRaw(instance.attributes), marksOf(instance, "covers-parent"));
}

function markedPaths({ instances, outputs }: Contents, masking: Masking): string[] {
  return masking.subjects.history.namesOf([
    ...instances.map((instance) => markedResource(instance, marksOf(instance, "expected"))),
    ...outputs.map(({ name, sensitive }) => markedName("output", name, sensitive)),
  ]);
}

function learnFromInstances(instances: Iterable<RawInstance>, masking: Masking): void {
  const { subjects, learner } = masking;
  for (const instance of instances) {
    learner.walk(subjectOf(instance, masking));
    if (instance.identity) learner.walk(subjects.loose(openRaw(instance.identity)));
  }
}

function learnFrom(raw: Contents, masking: Masking): void {
  const { subjects } = masking;
  learnFromInstances(raw.instances, masking);
  masking.learn(
    raw.outputs.map(({ name, value, sensitive }) => subjects.named("output", name, openRaw(value), sensitive)),
  );
  for (const { value, sensitive } of raw.outputs) if (!sensitive) masking.learner.learnPublished(openRaw(value));
  masking.learnUnshown(raw.unshown);
}

function maskInstance(raw: RawInstance, id: string, masking: Masking): Instance {
  const { masker, subjects } = masking;
  const { attributes: _attributes, identity, ...facts } = masking.identity(raw);
  return {
    ...facts,
    id,
    attributes: masker.walk({ ...subjectOf(raw, masking), value: inKeyOrder(raw.attributes) }),
    marks: raw.marks.map((path) => masker.path(path)),
    dependencies: raw.dependencies.map((address) => masker.address(address)),
    ...(identity && { identity: masker.walk(subjects.loose(openRaw(identity))) }),
  };
}

function assemble(raw: RawState, instances: Instance[], masking: Masking): State {
  const { format, serial, lineage, terraformVersion, encrypted } = raw;
  const outputs = raw.outputs.map(({ name, value, sensitive }) => ({
    name,
    value: masking.masker.walk(masking.subjects.named("output", name, inKeyOrder(value), sensitive)),
    sensitive,
    digest: digestOf(openRaw(value), masking.hasher),
  }));
  const checks = raw.checks.map((check) => masking.check(check));
  return { kind: "state", format, serial, lineage, terraformVersion, encrypted, instances, outputs, checks };
}

export interface MaskedStates {
  /** Each instance is in the first state that has it, and in no later one. */
  states: Omit<MaskedState, "lessons">[];
  lessons(): Lessons;
  secretDigests(): string[];
}

/** Every part of stored states in which a secret could stand. */
export function* textsOfStates(instances: Instance[], outputs: Output[], checks: Check[]): Generator<unknown> {
  for (const { address, dependencies, marks, identity, attributes } of instances)
    yield [address, dependencies, marks, identity, attributes];
  for (const { value } of outputs) yield value;
  for (const { address, problems } of checks) yield [address, problems];
}

/**
 * Masks versions of one state under what all of them teach. Instances that they share, as they do when read with one
 * cache, cost their work once. Those whose ids are in `skip` are left out: `context` must have what they taught.
 */
export function maskStates(
  raws: readonly RawState[],
  context: MaskingContext,
  skip: Iterable<string> = [],
): MaskedStates {
  const masking = new Masking(context);
  const done = new Set(skip);
  const distinct = [...new Set(raws.flatMap((raw) => raw.instances))].map((instance) => ({
    instance,
    id: instanceId(instance, context.hasher),
  }));
  // Version by version, so that the names do not depend on which versions are read together.
  const paths = [...new Set(raws.flatMap((raw) => markedPaths(raw, masking)))];
  masking.subjects.history.remember(paths);
  const untaught = {
    instances: distinct.flatMap(({ instance, id }) => (done.has(id) ? [] : [instance])),
    outputs: raws.flatMap((raw) => raw.outputs),
    unshown: raws.flatMap((raw) => raw.unshown),
  };
  learnFrom(untaught, masking);

  const ranked = new Map(
    distinct
      .map((entry) => ({ ...entry, shown: masking.identity(entry.instance) }))
      .sort((a, b) => compareIdentities(a.shown, b.shown))
      .map(({ instance, id }, rank) => [instance, { instance, rank, id }]),
  );
  const states = raws.map((raw) => {
    const sorted = raw.instances.flatMap((instance) => ranked.get(instance) ?? []).sort((a, b) => a.rank - b.rank);
    const fresh = sorted.filter(({ id }) => !done.has(id) && done.add(id));
    const instances = fresh.map(({ instance, id }) => maskInstance(instance, id, masking));
    return { state: assemble(raw, instances, masking), ids: sorted.map(({ id }) => id) };
  });
  const stored = (): unknown[] =>
    states.flatMap(({ state }) => [...textsOfStates(state.instances, state.outputs, state.checks)]);
  return { states, lessons: () => masking.lessons(paths, stored()), secretDigests: () => masking.secretDigests() };
}

export function maskState(raw: RawState, context: MaskingContext): MaskedState {
  const { states, lessons } = maskStates([raw], context);
  const [only] = states;
  if (!only) throw new Error("One state was given, so one is masked.");
  return { ...only, lessons };
}

/** For comparing two files: each is masked under what both teach, and what they have in common is left out. */
export function maskStatePair(
  a: RawState,
  b: RawState,
  context: MaskingContext,
  shared: Iterable<RawInstance> = [],
): [State, State] {
  const unmatched = new Map(a.instances.map((instance) => [objectName(instance), instance]));
  const differing = b.instances.filter((instance) => {
    const other = unmatched.get(objectName(instance));
    return !(other && sameInstance(other, instance) && unmatched.delete(objectName(instance)));
  });
  const before = { ...a, instances: [...unmatched.values()] };
  const after = { ...b, instances: differing };
  const masking = new Masking(context);
  for (const side of [before, after]) masking.subjects.history.remember(markedPaths(side, masking));
  learnFrom(before, masking);
  learnFrom(after, masking);
  const shown = new Set(differing);
  masking.learner.guessing = false;
  learnFromInstances(
    b.instances.filter((instance) => !shown.has(instance)),
    masking,
  );
  learnFromInstances(shared, masking);
  const mask = (side: RawState): State => {
    const instances = side.instances.map((raw) => maskInstance(raw, instanceId(raw, context.hasher), masking));
    return assemble(side, instances.sort(compareIdentities), masking);
  };
  return [mask(before), mask(after)];
}
