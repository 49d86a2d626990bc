/** `show -json` of a saved plan. */
import { compareText, formatAddress, parseAddress, resourceOf } from "./address";
import { type Configuration, readConfiguration } from "./configuration";
import {
  type Field,
  keyOf,
  listOr,
  malformed,
  mapOr,
  modeOf,
  requireMap,
  requireMaps,
  requireText,
  textOf,
  textsOf,
} from "./fields";
import { mirrorPaths, readPath, withUnknowns } from "./marks";
import { asRaw, type RawChange, type RawInstance, type RawInvocation, type RawPlan } from "./raw";
import { readOutputs } from "./read-state";
import { readChecks, readValuesTree } from "./read-values";
import { entriesOf, isMap, type Unmasked, type UnmaskedMap } from "./value";

function readActions(field: Field): string[] {
  const actions = textsOf(field);
  if (actions.length === 0 || actions.length !== listOr(field).length) throw malformed("a change names no action");
  return actions;
}

function readImporting(field: Field): Unmasked | undefined {
  if (!isMap(field)) return undefined;
  return field.unknown ? { $: "unknown" } : field.id || field.identity || "";
}

function readChange(entry: UnmaskedMap, configuration?: Configuration): RawChange {
  const change = requireMap(entry.change, "a resource's `change`");
  const given = parseAddress(textOf(entry.address) ?? "");
  const key = keyOf(entry.index) ?? given?.key;
  const parts = {
    module: textOf(entry.module_address) ?? given?.module ?? "",
    mode: modeOf(entry.mode ?? given?.mode),
    type: requireText(entry.type ?? given?.type, "a resource's type"),
    name: requireText(entry.name ?? given?.name, "a resource's name"),
    ...(key !== undefined && { key }),
  };
  const address = textOf(entry.address) ?? formatAddress(parts);
  const actions = readActions(change.actions);
  const deposed = textOf(entry.deposed);
  const previousAddress = textOf(entry.previous_address);
  const reason = textOf(entry.action_reason);
  const importing = readImporting(change.importing);
  return {
    address,
    ...parts,
    provider: textOf(entry.provider_name) ?? "",
    actions,
    before: asRaw(change.before ?? null),
    after: asRaw(withUnknowns(change.after, change.after_unknown) ?? null),
    marksBefore: mirrorPaths(change.before_sensitive),
    marksAfter: mirrorPaths(change.after_sensitive),
    replacePaths: listOr(change.replace_paths).map(readPath),
    // The JSON does not say when a provisioner runs. On creation is the default.
    provisioners: actions.includes("create") ? (configuration?.provisioners.get(resourceOf(address)) ?? []) : [],
    ...(deposed && { deposed }),
    ...(previousAddress && previousAddress !== address && { previousAddress }),
    ...(reason && { reason }),
    ...(importing !== undefined && { importing: asRaw(importing) }),
    ...(change.generated_config ? { generatedConfig: asRaw(change.generated_config) } : {}),
  };
}

function describeTrigger(invocation: UnmaskedMap): string {
  const lifecycle = mapOr(invocation.lifecycle_action_trigger);
  const resource = textOf(lifecycle.triggering_resource_address);
  if (resource === undefined) return "invoked directly";
  const event = textOf(lifecycle.action_trigger_event) ?? "an event";
  const [, when, verb] = /^(before|after)_?(create|update|destroy)$/.exec(event.toLowerCase()) ?? [];
  return when && verb ? `${when} ${resource} is ${verb.replace(/e?$/, "ed")}` : `on ${event} of ${resource}`;
}

function readInvocation(invocation: UnmaskedMap): RawInvocation {
  return {
    address: textOf(invocation.address) ?? "",
    type: textOf(invocation.type) ?? "",
    config: asRaw(withUnknowns(invocation.config_values, invocation.config_unknown) ?? null),
    marks: mirrorPaths(invocation.config_sensitive),
    trigger: describeTrigger(invocation),
  };
}

function mergeDependencies(needs: Configuration["needs"], prior: RawInstance[]): RawPlan["dependencies"] {
  for (const instance of prior) {
    const resource = resourceOf(instance.address);
    const on = needs.get(resource) ?? new Set();
    for (const dependency of instance.dependencies) if (dependency !== resource) on.add(dependency);
    needs.set(resource, on);
  }
  return [...needs]
    .flatMap(([resource, on]) => (on.size ? [{ resource, on: [...on].sort() }] : []))
    .sort((a, b) => compareText(a.resource, b.resource));
}

export function readPlanDocument(document: UnmaskedMap): RawPlan {
  const configuration = readConfiguration(mapOr(document.configuration));
  const priorValues = mapOr(mapOr(document.prior_state).values);
  const prior = readValuesTree(priorValues);
  const treeOutputs = [priorValues, mapOr(document.planned_values)].flatMap((tree) => readOutputs(tree.outputs));
  for (const output of treeOutputs) if (output.sensitive) configuration.sensitiveOutputs.add(output.name);
  const list = (name: string): readonly UnmaskedMap[] => requireMaps(document[name], `\`${name}\``);
  const named = (name: string): [string, Unmasked][] =>
    entriesOf(requireMap(document[name], `\`${name}\``)).sort(([a], [b]) => compareText(a, b));
  return {
    kind: "plan",
    terraformVersion: textOf(document.terraform_version) ?? null,
    timestamp: textOf(document.timestamp) ?? null,
    errored: document.errored === true,
    complete: typeof document.complete === "boolean" ? document.complete : document.errored === true ? false : null,
    changes: list("resource_changes").map((entry) => readChange(entry, configuration)),
    drift: list("resource_drift").map((entry) => readChange(entry)),
    relevantAttributes: listOr(document.relevant_attributes)
      .map(mapOr)
      .map((entry) => ({ resource: textOf(entry.resource) ?? "", path: readPath(entry.attribute) })),
    deferred: list("deferred_changes").map((entry) => ({
      reason: textOf(entry.reason) ?? "unknown",
      change: readChange(mapOr(entry.resource_change)),
    })),
    outputs: named("output_changes").map(([name, field]) => {
      const entry = requireMap(field, "an output's change");
      const change = isMap(entry.change) ? entry.change : entry;
      const marks = mirrorPaths([change.before_sensitive ?? false, change.after_sensitive ?? false]);
      return {
        name,
        actions: readActions(change.actions),
        before: asRaw(change.before ?? null),
        after: asRaw(withUnknowns(change.after, change.after_unknown) ?? null),
        sensitive: marks.length > 0 || configuration.sensitiveOutputs.has(name),
      };
    }),
    variables: named("variables").map(([name, variable]) => ({
      name,
      value: asRaw(isMap(variable) ? (variable.value ?? null) : variable),
      sensitive: configuration.sensitiveVariables.has(name) || mapOr(variable).sensitive === true,
    })),
    checks: readChecks(document.checks ?? document.condition_results),
    invocations: [
      ...list("action_invocations").map(readInvocation),
      ...list("deferred_action_invocations").map((entry) => ({
        ...readInvocation(mapOr(entry.action_invocation)),
        deferredBecause: textOf(entry.reason) ?? "unknown",
      })),
    ],
    dependencies: mergeDependencies(configuration.needs, prior),
    configuration: asRaw(document.configuration ?? null),
    copies: prior.concat(readValuesTree(document.planned_values)),
    unshown: configuration.literals.concat(treeOutputs),
  };
}
