import { compareIdentities } from "@/lib/core/terraform/address";
import { sortPaths } from "@/lib/core/terraform/marks";
import type { Plan, PlannedChange } from "@/lib/core/terraform/model";
import { openRaw, type RawChange, type RawPlan, type RawValue } from "@/lib/core/terraform/raw";
import type { Path, Unmasked } from "@/lib/core/terraform/value";
import { inKeyOrder } from "./digest";
import { locateMarks } from "./guides";
import type { Marked } from "./history";
import { Masking } from "./masking";
import { hasAction, meaningOf } from "./meaning";
import type { Lessons, MaskingContext } from "./model";
import { maskPlanValues, planSubjects, textsOfPlan } from "./plan-values";
import { renderedOutline } from "./rendered-outline";
import { markedName, markedResource } from "./subjects";

function exposed({ before, after, importing, generatedConfig, ...facts }: RawChange): PlannedChange<Unmasked> {
  return {
    ...facts,
    before: inKeyOrder(before),
    after: inKeyOrder(after),
    ...(importing !== undefined && { importing: inKeyOrder(importing) }),
    ...(generatedConfig !== undefined && { generatedConfig: inKeyOrder(generatedConfig) }),
  };
}

/** The plan in its final form but still unmasked, so that fresh and stored plans are masked by the same code. */
function draft(raw: RawPlan, { hasher }: MaskingContext): Plan<Unmasked> {
  const { terraformVersion, timestamp, errored, complete, relevantAttributes, dependencies } = raw;
  const untouched = raw.changes.filter((change) => !hasAction(change) && change.mode === "managed");
  return {
    kind: "plan",
    terraformVersion,
    timestamp,
    errored,
    complete,
    changes: raw.changes.filter(hasAction).map(exposed),
    unchanged: untouched.sort(compareIdentities).map(({ address }) => address),
    drift: raw.drift.map(exposed),
    relevantAttributes,
    deferred: raw.deferred.map(({ reason, change }) => ({ reason, change: exposed(change) })),
    outputs: raw.outputs.map((output) => ({
      ...output,
      before: inKeyOrder(output.before),
      after: inKeyOrder(output.after),
    })),
    variables: raw.variables.map(({ name, value }) => ({ name, value: inKeyOrder(value) })),
    checks: raw.checks.map(({ messages, ...check }) => ({ ...check, problems: messages })),
    invocations: raw.invocations.map(({ marks: _marks, config, ...rest }) => ({ ...rest, config: inKeyOrder(config) })),
    dependencies,
    outline: { rendered: renderedOutline(raw, hasher) },
    meaning: meaningOf(raw, hasher),
  };
}

/** The union of the marks on every copy of each object, by address. */
function collectMarks(plans: RawPlan[]): Map<string, Path[]> {
  const marks = new Map<string, Path[]>();
  const add = (address: string | undefined, paths: readonly Path[]): void => {
    if (address !== undefined && paths.length > 0)
      marks.set(address, sortPaths([...(marks.get(address) ?? []), ...paths]));
  };
  const locate = (value: RawValue, paths: Path[]): Path[] => locateMarks(openRaw(value), paths, "expected");
  for (const plan of plans) {
    for (const change of allChanges(plan)) {
      const both = [...locate(change.before, change.marksBefore), ...locate(change.after, change.marksAfter)];
      add(change.address, both);
      add(change.previousAddress, both);
    }
    for (const copy of plan.copies) add(copy.address, locate(copy.attributes, copy.marks));
    for (const invocation of plan.invocations) add(invocation.address, locate(invocation.config, invocation.marks));
    for (const named of namedMarks(plan)) add(named.address, named.marks);
  }
  return marks;
}

function allChanges(plan: RawPlan): RawChange[] {
  return [...plan.changes, ...plan.drift, ...plan.deferred.map(({ change }) => change)];
}

function namedMarks(plan: RawPlan): Marked[] {
  return [
    ...plan.outputs.map(({ name, sensitive }) => markedName("output", name, sensitive)),
    ...plan.variables.map(({ name, sensitive }) => markedName("var", name, sensitive)),
  ];
}

function learnFrom(raw: RawPlan, plan: Plan<Unmasked>, masking: Masking, marks: Map<string, Path[]>): void {
  const { learner, subjects } = masking;
  masking.learn(planSubjects(plan, subjects, marks));
  const untouched = raw.changes.filter((change) => !hasAction(change));
  for (const change of untouched) {
    learner.walk(subjects.attributes(change, openRaw(change.before ?? change.after), marks.get(change.address) ?? []));
  }
  for (const copy of raw.copies) {
    learner.walk(subjects.attributes(copy, openRaw(copy.attributes), marks.get(copy.address) ?? []));
  }
  masking.learnUnshown(raw.unshown);
}

export function maskPlan(raw: RawPlan, context: MaskingContext): { plan: Plan; lessons(): Lessons } {
  const masking = new Masking(context);
  const marks = collectMarks([raw]);
  const paths = masking.subjects.history.namesOf([
    ...raw.changes.map((change) => markedResource(change, marks.get(change.address) ?? [])),
    ...namedMarks(raw),
  ]);
  masking.subjects.history.remember(paths);
  const unmasked = draft(raw, context);
  learnFrom(raw, unmasked, masking, marks);
  const plan = maskPlanValues(unmasked, masking, marks);
  return { plan, lessons: () => masking.lessons(paths, textsOfPlan(plan)) };
}

/** For comparing two plans: each is masked under the marks and secrets of both. */
export function maskPlanPair(a: RawPlan, b: RawPlan, context: MaskingContext): [Plan, Plan] {
  const masking = new Masking(context);
  const marks = collectMarks([a, b]);
  const [first, second] = [draft(a, context), draft(b, context)];
  learnFrom(a, first, masking, marks);
  learnFrom(b, second, masking, marks);
  return [maskPlanValues(first, masking, marks), maskPlanValues(second, masking, marks)];
}
