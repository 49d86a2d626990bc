import { groupBy } from "@/lib/core/lists/group-by";
import type { Module } from "@/lib/core/source/modules";
import { readRendered } from "@/lib/core/source/read-rendered";
import { type Tracing, traceOf } from "@/lib/core/source/tracer";
import { compareIdentities, resourceOf } from "@/lib/core/terraform/address";
import { mapOr } from "@/lib/core/terraform/fields";
import { sortPaths } from "@/lib/core/terraform/marks";
import type { Plan, PlannedChange } from "@/lib/core/terraform/model";
import { openRaw, type RawChange, type RawPlan, type RawValue } from "@/lib/core/terraform/raw";
import { readableTrace } from "@/lib/core/terraform/shown";
import type { Destinations, Trace } from "@/lib/core/terraform/trace";
import { childOf, entriesOf, isMap, mapOf, type Path, type Unmasked, type Value } from "@/lib/core/terraform/value";
import { maskedPathsIn, valuesIn } from "./behind-masks";
import { digestOf, inKeyOrder } from "./digest";
import { locateMarks } from "./guides";
import type { Marked } from "./history";
import { markedDigests } from "./marked-digests";
import { maskTrace, secrecyOf } from "./mask-trace";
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
  const tainted = new Set(raw.copies.filter((copy) => copy.tainted).map(({ address }) => address));
  const withTaint = (change: RawChange): RawChange =>
    tainted.has(change.address) || change.reason === "replace_because_tainted" ? { ...change, tainted: true } : change;
  return {
    kind: "plan",
    terraformVersion,
    timestamp,
    errored,
    complete,
    changes: raw.changes.filter(hasAction).map(withTaint).map(exposed),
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

interface MaskedValues {
  plan: Plan;
  masking: Masking;
  marks: Map<string, Path[]>;
  paths: string[];
}

function maskValues(raw: RawPlan, context: MaskingContext): MaskedValues {
  const masking = new Masking(context);
  const marks = collectMarks([raw]);
  const paths = masking.subjects.history.namesOf([
    ...raw.changes.map((change) => markedResource(change, marks.get(change.address) ?? [])),
    ...namedMarks(raw),
  ]);
  masking.subjects.history.remember(paths);
  const unmasked = draft(raw, context);
  learnFrom(raw, unmasked, masking, marks);
  return { plan: maskPlanValues(unmasked, masking, marks), masking, marks, paths };
}

/** The root variables whose value is their default. */
function defaultedIn(raw: RawPlan, { hasher }: MaskingContext): Set<string> {
  const declared = mapOr(mapOr(mapOr(openRaw(raw.configuration)).root_module).variables);
  const isDefault = ({ name, value }: RawPlan["variables"][number]): boolean => {
    const fallback = mapOr(childOf(declared, name)).default;
    return fallback !== undefined && digestOf(fallback, hasher) === digestOf(openRaw(value), hasher);
  };
  return new Set(raw.variables.filter(isDefault).map(({ name }) => name));
}

type Untouched = NonNullable<Destinations<Value>["untouched"]>;

/** What the plan leaves alone has secrets too. `wanted` takes a block's address. */
function untouchedIn(
  raw: RawPlan,
  { masking, marks }: MaskedValues,
  wanted = (_block: string): boolean => true,
): Untouched {
  const changing = new Set(raw.changes.filter(hasAction).map(({ address }) => address));
  const kept = raw.changes.map((change) => ({ ...change, attributes: change.after }));
  return [...kept, ...raw.copies.filter(({ mode }) => mode === "data")]
    .filter(({ address }) => !changing.has(address) && wanted(resourceOf(address)))
    .map((object) => {
      const { address, type, name, attributes } = object;
      const subject = masking.subjects.attributes(object, inKeyOrder(attributes), marks.get(address) ?? []);
      return { address, type, name, value: masking.masker.walk(subject) };
    });
}

/** The plan's file is not kept, so a rule or a secret that comes later can be put only to what is stored. */
function withUntouched(trace: Trace<string>, raw: RawPlan, masked: MaskedValues): Trace<Value> {
  if (!trace.destinations) return trace;
  const sinks = groupBy(trace.destinations.sinks, ({ address }) => address);
  const untouched = untouchedIn(raw, masked, (block) => sinks.has(block)).map(({ value, ...object }) => {
    const names = new Set(sinks.get(resourceOf(object.address))?.map(({ path }) => path[0]));
    return { ...object, value: isMap(value) ? mapOf(entriesOf(value).filter(([name]) => names.has(name))) : value };
  });
  return { ...trace, destinations: { ...trace.destinations, untouched } };
}

function tracingOf(
  raw: RawPlan,
  context: MaskingContext,
  { plan, masking }: MaskedValues,
  others: Untouched,
): Omit<Tracing, "root" | "origin"> {
  const secrecy = secrecyOf(masking, maskedPathsIn(plan, others, context.rules.mask));
  return { plan, secrecy, defaulted: defaultedIn(raw, context), values: valuesIn(plan, others) };
}

/** `given` is what `traceSource` made of the plan file. Without it, the trace is what the plan's JSON tells. */
export function maskPlan(
  raw: RawPlan,
  context: MaskingContext,
  given?: Trace<string>,
): { plan: Plan; lessons(): Lessons } {
  const masked = maskValues(raw, context);
  const { plan, masking, paths } = masked;
  const trace =
    given ??
    traceOf({ ...tracingOf(raw, context, masked, []), root: readRendered(openRaw(raw.configuration)), origin: "json" });
  plan.trace = maskTrace(withUntouched(trace, raw, masked), plan, masking);
  plan.markedDigests = [...markedDigests(raw, context.hasher)].sort();
  return { plan, lessons: () => masking.lessons(paths, textsOfPlan(plan)) };
}

/** The trace through a plan file's own configuration, fit to be sent. */
export function traceSource(raw: RawPlan, context: MaskingContext, root: Module, workspace?: string): Trace<string> {
  const masked = maskValues(raw, context);
  const tracing = tracingOf(raw, context, masked, untouchedIn(raw, masked));
  const trace = maskTrace(traceOf({ ...tracing, root, origin: "source", workspace }), masked.plan, masked.masking);
  const { destinations } = trace;
  return { ...readableTrace(trace), ...(destinations && { destinations: { ...destinations, untouched: undefined } }) };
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
