import { compareIdentities } from "@/lib/core/terraform/address";
import type { Instance, State } from "@/lib/core/terraform/model";
import { objectName, openRaw, type RawInstance, type RawState } from "@/lib/core/terraform/raw";
import type { Path } from "@/lib/core/terraform/value";
import { digestOf, inKeyOrder, instanceId, sameInstance } from "./digest";
import { locateMarks } from "./guides";
import { Masking } from "./masking";
import type { Lessons, MaskingContext, RawSecrets } from "./model";
import { markedName, markedResource } from "./subjects";
import type { Subject } from "./walker";

export interface MaskedState {
  state: State;
  /** Of every instance, skipped or not, in `compareIdentities` order. */
  ids: string[];
  lessons: Lessons;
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
  lessons: Lessons;
}

/**
 * Masks versions of one state under what all of them teach. Instances that they share, as they do when read with one
 * cache, cost their work once. Those whose ids are in `skip` are left out, but their secrets are followed into the rest.
 */
export function maskStates(
  raws: readonly RawState[],
  context: MaskingContext,
  skip: Iterable<string> = [],
  follow: RawSecrets = { raw: [] },
): MaskedStates {
  const masking = new Masking(context);
  const distinct = {
    instances: [...new Set(raws.flatMap((raw) => raw.instances))],
    outputs: raws.flatMap((raw) => raw.outputs),
    unshown: raws.flatMap((raw) => raw.unshown),
  };
  const paths = markedPaths(distinct, masking);
  if (raws.length > 1) masking.subjects.history.remember(paths);
  for (const secret of follow.raw) masking.learner.learn(secret);
  learnFrom(distinct, masking);
  const ranked = new Map(
    distinct.instances
      .map((instance) => ({ instance, shown: masking.identity(instance) }))
      .sort((a, b) => compareIdentities(a.shown, b.shown))
      .map(({ instance }, rank) => [instance, { instance, rank, id: instanceId(instance, context.hasher) }]),
  );
  const done = new Set(skip);
  const states = raws.map((raw) => {
    const sorted = raw.instances.flatMap((instance) => ranked.get(instance) ?? []).sort((a, b) => a.rank - b.rank);
    const fresh = sorted.filter(({ id }) => !done.has(id) && done.add(id));
    const instances = fresh.map(({ instance, id }) => maskInstance(instance, id, masking));
    return { state: assemble(raw, instances, masking), ids: sorted.map(({ id }) => id) };
  });
  return { states, lessons: masking.lessons(paths) };
}

export function maskState(
  raw: RawState,
  context: MaskingContext,
  { skip }: { skip?: ReadonlySet<string> } = {},
): MaskedState {
  const {
    states: [only],
    lessons,
  } = maskStates([raw], context, skip);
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
  learnFrom(b, masking);
  learnFromInstances(shared, masking);
  const mask = (side: RawState): State => {
    const instances = side.instances.map((raw) => maskInstance(raw, instanceId(raw, context.hasher), masking));
    return assemble(side, instances.sort(compareIdentities), masking);
  };
  return [mask(before), mask(after)];
}
