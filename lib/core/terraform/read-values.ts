/** The values tree: `show -json` of a state, and a plan's prior state and planned values. */
import { formatAddress, parseAddress, resourceOf } from "./address";
import {
  type Field,
  keyOf,
  listOr,
  mapOr,
  modeOf,
  requireMap,
  requireMaps,
  requireText,
  textOf,
  textsOf,
} from "./fields";
import { mirrorPaths } from "./marks";
import { asRaw, type RawCheck, type RawInstance, type RawState } from "./raw";
import { readHeader, readOutputs, sortChecks, sortedSet } from "./read-state";
import type { UnmaskedMap } from "./value";

function readResource(resource: UnmaskedMap, parent: string): RawInstance {
  const given = parseAddress(textOf(resource.address) ?? "");
  const key = keyOf(resource.index) ?? given?.key;
  // Rebuilt from its parts, since 0.12 leaves the module and the key out of the address.
  const parts = {
    module: parent || (given?.module ?? ""),
    mode: modeOf(resource.mode ?? given?.mode),
    type: requireText(resource.type ?? given?.type, "a resource's type"),
    name: requireText(resource.name ?? given?.name, "a resource's name"),
    ...(key !== undefined && { key }),
  };
  const deposed = textOf(resource.deposed_key);
  return {
    address: formatAddress(parts),
    ...parts,
    provider: textOf(resource.provider_name) ?? "",
    attributes: asRaw(requireMap(resource.values, "a resource's `values`")),
    marks: mirrorPaths(resource.sensitive_values),
    dependencies: sortedSet(textsOf(resource.depends_on).map(resourceOf)),
    ...(typeof resource.schema_version === "number" && { schemaVersion: resource.schema_version }),
    ...(deposed && { deposed }),
    ...(resource.tainted === true && { tainted: true }),
    ...(resource.identity ? { identity: asRaw(resource.identity) } : {}),
  };
}

export function readValuesTree(values: Field): RawInstance[] {
  const instances: RawInstance[] = [];
  const visit = (module: UnmaskedMap): void => {
    const address = textOf(module.address) ?? "";
    for (const resource of requireMaps(module.resources, "`resources`"))
      instances.push(readResource(resource, address));
    requireMaps(module.child_modules, "`child_modules`").forEach(visit);
  };
  visit(requireMap(requireMap(values, "`values`").root_module, "`root_module`"));
  return instances;
}

export function readShownState(document: UnmaskedMap): RawState {
  const values = requireMap(document.values, "`values`");
  return {
    ...readHeader(document, "show-json"),
    instances: readValuesTree(values),
    outputs: readOutputs(values.outputs),
    checks: readChecks(document.checks),
    unshown: [],
  };
}

/** The `checks` of a plan or of `show -json`, and the `condition_results` of Terraform 1.2. */
export function readChecks(field: Field): RawCheck[] {
  const checks = listOr(field).flatMap((entry) => {
    const check = mapOr(entry);
    const address = mapOr(check.address);
    const kind = textOf(address.kind) ?? "resource";
    const instances = listOr(check.instances).map(mapOr);
    return (instances.length ? instances : [check]).map((instance) => ({
      address: textOf(mapOr(instance.address).to_display ?? address.to_display ?? check.address) ?? "",
      kind: kind === "output_value" ? "output" : kind,
      status:
        textOf(instance.status) ??
        (check.unknown || check.result === undefined ? "unknown" : check.result ? "pass" : "fail"),
      messages: textsOf([
        ...listOr(instance.problems).map((problem) => mapOr(problem).message ?? null),
        check.error_message ?? null,
      ]),
    }));
  });
  return sortChecks(checks);
}
