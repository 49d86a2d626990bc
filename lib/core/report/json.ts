/** The fixed JSON of the CLI and the API. Serialise it with `stringifyExact`, which keeps the digits of big numbers. */

import type { AttributeChange, Change, Diff, OutputChange, PlanComparison } from "@/lib/core/diff/model";
import type { AssessedDiff } from "@/lib/core/findings/model";
import type { Instance, Output, State } from "@/lib/core/terraform/model";
import { toPlain, toShown } from "@/lib/core/terraform/shown";

export type Json = Record<string, unknown>;

function attributeJson({ lines: _, before, after, ...row }: AttributeChange): Json {
  return {
    ...row,
    ...(before !== undefined && { before: toPlain(before) }),
    ...(after !== undefined && { after: toPlain(after) }),
  };
}

export function changeJson(change: Change): Json {
  const { address, previousAddress, deposed, action, actions, importing, mode, type, notes, attributes } = change;
  return {
    address,
    ...(previousAddress && { previousAddress }),
    ...(deposed && { deposed }),
    action,
    ...(actions && { actions }),
    ...(importing !== undefined && { importing: toPlain(importing) }),
    mode,
    type,
    ...(notes.length > 0 && { notes }),
    attributes: attributes.map(attributeJson),
  };
}

/** An output of a state, or the change of one. */
export function outputJson(output: Output | OutputChange): Json {
  const { name, sensitive } = output;
  if ("value" in output) return { name, value: toPlain(toShown(output.value)), sensitive };
  return {
    name,
    action: output.action,
    sensitive,
    ...(output.note && { note: output.note }),
    attributes: output.attributes.map(attributeJson),
  };
}

function bodyJson({ counts, changes, outputs, notices }: Diff): Json {
  return { counts, notices, changes: changes.map(changeJson), outputs: outputs.map(outputJson) };
}

export function diffJson(diff: Diff | PlanComparison): Json {
  const json = { kind: "diff", ...bodyJson(diff) };
  if (!("variableChanges" in diff)) return json;
  return {
    ...json,
    variables: diff.variableChanges.map(outputJson),
    invocations: diff.invocationChanges.map(outputJson),
  };
}

export function planJson(plan: AssessedDiff): Json {
  return {
    kind: "plan",
    errored: plan.notices.some(({ code }) => code === "errored"),
    ...bodyJson(plan),
    findings: plan.findings,
    drift: plan.drift.map((change) => ({ ...changeJson(change), relevant: change.relevant })),
    deferred: plan.deferred.map((change) => ({ ...changeJson(change), deferredBecause: change.deferredBecause })),
    invocations: plan.invocations.map((invocation) => ({ ...invocation, config: toPlain(invocation.config) })),
    checks: plan.checks,
    variables: plan.variables.map(({ name, value }) => ({ name, value: toPlain(value) })),
  };
}

export function resourceJson(instance: Instance): Json {
  const { address, deposed, tainted, module, mode, type, name, provider, dependencies } = instance;
  const attributes = toPlain(toShown(instance.attributes));
  return {
    address,
    ...(deposed && { deposed }),
    ...(tainted && { tainted }),
    module,
    mode,
    type,
    name,
    provider,
    dependencies,
    attributes,
  };
}

export function stateJson({ serial, lineage, terraformVersion, instances, outputs, checks }: State): Json {
  return {
    kind: "state",
    serial,
    lineage,
    terraformVersion,
    resources: instances.map(resourceJson),
    outputs: outputs.map(outputJson),
    checks,
  };
}
