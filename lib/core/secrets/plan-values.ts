/** Every place in a plan that can hold a secret. */
import type { Plan, PlannedChange } from "@/lib/core/terraform/model";
import { isUnknown, type Path, type Unmasked } from "@/lib/core/terraform/value";
import { commandTexts, maskTrace } from "./mask-trace";
import type { Masking } from "./masking";
import type { Subjects } from "./subjects";
import { typeGuide } from "./type-rules";
import type { Subject } from "./walker";

/** The marks of every copy of an object, by address. */
type Marks = ReadonlyMap<string, Path[]>;

function mapValues<V>(
  plan: Plan<Unmasked>,
  subjects: Subjects,
  marks: Marks,
  transform: (subject: Subject) => V,
): Plan<V> {
  const mapChange = ({ importing, generatedConfig, ...change }: PlannedChange<Unmasked>): PlannedChange<V> => {
    const { address, previousAddress } = change;
    const all = marks.get(address) ?? [];
    const side = (value: Unmasked): V => {
      const subject = subjects.attributes(change, value, all);
      const earlier = previousAddress === undefined ? [] : subjects.history.guidesFor(previousAddress);
      return transform({ ...subject, guides: [...subject.guides, ...earlier] });
    };
    // A generated secret is imported by its own value.
    const importsSecret = change.type.startsWith("random_") && typeGuide(change) !== undefined;
    return {
      ...change,
      before: side(change.before),
      after: side(change.after),
      ...(importing !== undefined && {
        importing: transform(subjects.loose(importing, importsSecret && !isUnknown(importing) ? "password" : "")),
      }),
      ...(generatedConfig !== undefined && { generatedConfig: transform(subjects.loose(generatedConfig)) }),
    };
  };
  return {
    ...plan,
    changes: plan.changes.map(mapChange),
    drift: plan.drift.map(mapChange),
    deferred: plan.deferred.map(({ reason, change }) => ({ reason, change: mapChange(change) })),
    outputs: plan.outputs.map((output) => {
      const sensitive = output.sensitive || marks.has(`output.${output.name}`);
      const side = (value: Unmasked): V => transform(subjects.named("output", output.name, value, sensitive));
      return { ...output, before: side(output.before), after: side(output.after) };
    }),
    variables: plan.variables.map(({ name, value }) => ({
      name,
      value: transform(subjects.named("var", name, value, marks.has(`var.${name}`))),
    })),
    invocations: plan.invocations.map((invocation) => {
      const { address, type, config } = invocation;
      const subject = subjects.attributes({ address, type, name: "" }, config, marks.get(address) ?? []);
      return { ...invocation, config: transform(subject) };
    }),
  };
}

export function planSubjects(plan: Plan<Unmasked>, subjects: Subjects, marks: Marks): Subject[] {
  const found: Subject[] = [];
  mapValues(plan, subjects, marks, (subject) => {
    found.push(subject);
    return subject.value;
  });
  return found;
}

export function maskPlanValues(unmasked: Plan<Unmasked>, masking: Masking, marks: Marks): Plan {
  const { masker } = masking;
  const plan = mapValues(unmasked, masking.subjects, marks, (subject) => masker.walk(subject));
  const address = (text: string): string => masker.address(text);
  const paths = (list: Path[]): Path[] => list.map((path) => masker.path(path));
  const maskNames = (change: PlannedChange): PlannedChange => ({
    ...masking.identity(change),
    ...(change.previousAddress !== undefined && { previousAddress: address(change.previousAddress) }),
    marksBefore: paths(change.marksBefore),
    marksAfter: paths(change.marksAfter),
    replacePaths: paths(change.replacePaths),
  });
  const masked: Plan = {
    ...plan,
    changes: plan.changes.map(maskNames),
    unchanged: plan.unchanged.map(address),
    drift: plan.drift.map(maskNames),
    relevantAttributes: plan.relevantAttributes.map(({ resource, path }) => ({
      resource: address(resource),
      path: masker.path(path),
    })),
    deferred: plan.deferred.map(({ reason, change }) => ({ reason, change: maskNames(change) })),
    checks: plan.checks.map((check) => masking.check(check)),
    invocations: plan.invocations.map((one) => ({
      ...one,
      address: address(one.address),
      trigger: address(one.trigger),
    })),
  };
  return plan.trace ? { ...masked, trace: maskTrace(plan.trace, masked, masking) } : masked;
}

/** All of a stored plan but its digests. */
export function textsOfPlan({
  meaning: _meaning,
  outline: _outline,
  markedDigests: _digests,
  timestamp: _timestamp,
  ...plan
}: Plan): unknown[] {
  return [...Object.values(plan), commandTexts(plan.trace)];
}
