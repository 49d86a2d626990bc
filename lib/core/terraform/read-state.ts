/** Raw state, formats 3 and 4. */
import { compareText, formatAddress, formatKey, resourceOf } from "./address";
import {
  type Field,
  keyOf,
  listOr,
  malformed,
  mapOr,
  modeOf,
  numberOf,
  requireMap,
  requireMaps,
  requireText,
  textOf,
  textsOf,
} from "./fields";
import { readSensitiveAttributes } from "./marks";
import type { StateHeader } from "./model";
import { asRaw, type RawCheck, type RawInstance, type RawOutput, type RawState } from "./raw";
import type { UnreadableError } from "./unreadable";
import { entriesOf, isMap, type UnmaskedMap } from "./value";
import { unwrapAttributes } from "./wrappers";

export function readHeader(document: UnmaskedMap, format: StateHeader["format"]): StateHeader & { kind: "state" } {
  return {
    kind: "state",
    format,
    serial: numberOf(document.serial) ?? null,
    lineage: textOf(document.lineage) ?? null,
    terraformVersion: textOf(document.terraform_version) ?? null,
    encrypted: false,
  };
}

export function readOutputs(field: Field): RawOutput[] {
  return entriesOf(requireMap(field, "`outputs`"))
    .map(([name, output]) => ({
      name,
      value: asRaw(isMap(output) ? (output.value ?? null) : output),
      sensitive: Boolean(mapOr(output).sensitive),
    }))
    .sort((a, b) => compareText(a.name, b.name));
}

export function repeatedAddress(): UnreadableError {
  return malformed("two objects have the same address");
}

export function sortedSet(texts: string[]): string[] {
  const sorted = texts.every((text, at) => at === 0 || (texts[at - 1] as string) < text);
  return sorted ? texts : [...new Set(texts)].sort();
}

export function sortChecks(checks: RawCheck[]): RawCheck[] {
  return checks.sort((a, b) => compareText(a.address, b.address) || compareText(a.kind, b.kind));
}

function readProvider(field: Field, type: string): { source: string; alias: string | undefined } {
  const text = textOf(field) ?? "";
  const match =
    /provider\["([^"]+)"\](?:\.([^.[]+))?/.exec(text) ?? /(?:^|\.)provider\.([^.]+)(?:\.([^.]+))?$/.exec(text);
  if (match?.[1]) return { source: match[1], alias: match[2] };
  const [name, oldAlias] = text.split(".");
  return { source: name || (type.split("_")[0] ?? type), alias: oldAlias };
}

/** Old releases name dependencies relative to the module, with counts and splats. */
function absoluteDependencies(field: Field, module: string): string[] {
  const prefix = module ? `${resourceOf(module)}.` : "";
  return textsOf(field).map((name) => prefix + resourceOf(name).replace(/\.(?:\*|\d+)$/, ""));
}

export function readResource(resource: UnmaskedMap, instances: RawInstance[]): void {
  const module = textOf(resource.module) ?? "";
  const mode = modeOf(resource.mode);
  const type = requireText(resource.type, "a resource's type");
  const name = requireText(resource.name, "a resource's name");
  const base = formatAddress({ module, mode, type, name });
  const shared = readProvider(resource.provider, type);
  for (const object of requireMaps(resource.instances, "a resource's `instances`")) {
    const key = keyOf(object.index_key);
    const provider = object.provider ? readProvider(object.provider, type) : shared;
    const flat = !object.attributes && isMap(object.attributes_flat);
    const attributes = requireMap(flat ? object.attributes_flat : object.attributes, "an instance's `attributes`");
    const dependencies = textsOf(object.dependencies);
    const instance: RawInstance = {
      address: base + formatKey(key),
      module,
      mode,
      type,
      name,
      provider: provider.source,
      attributes: asRaw(unwrapAttributes(attributes, type)),
      marks: readSensitiveAttributes(object.sensitive_attributes),
      dependencies: sortedSet(
        object.depends_on ? dependencies.concat(absoluteDependencies(object.depends_on, module)) : dependencies,
      ),
    };
    if (key !== undefined) instance.key = key;
    if (typeof object.schema_version === "number") instance.schemaVersion = object.schema_version;
    if (typeof object.deposed === "string" && object.deposed) instance.deposed = object.deposed;
    if (object.status === "tainted") instance.tainted = true;
    if (provider.alias) instance.providerAlias = provider.alias;
    if (flat) instance.flat = true;
    if (object.identity) instance.identity = asRaw(object.identity);
    instances.push(instance);
  }
}

function readCheckResults(field: Field): RawCheck[] {
  const checks = listOr(field).flatMap((entry) => {
    const result = mapOr(entry);
    const objects = listOr(result.objects).map(mapOr);
    return (objects.length ? objects : [result]).map((object) => ({
      address: textOf(object.object_addr) ?? textOf(result.config_addr) ?? "",
      kind: textOf(result.object_kind) ?? "unknown",
      status: textOf(object.status) ?? "unknown",
      messages: textsOf(object.failure_messages),
    }));
  });
  return sortChecks(checks);
}

export function readStateV4(document: UnmaskedMap): RawState {
  const instances: RawInstance[] = [];
  for (const resource of requireMaps(document.resources, "`resources`")) readResource(resource, instances);
  return {
    ...readHeader(document, "v4"),
    instances,
    outputs: readOutputs(document.outputs),
    checks: readCheckResults(document.check_results),
    unshown: [],
  };
}

function readV3Resource(label: string, resource: UnmaskedMap, module: string): RawInstance[] {
  const [, data, type, name, index] = /^(data\.(?=[^.]+\.\D))?([^.]+)\.([^.]+)(?:\.(\d+))?$/.exec(label) ?? [];
  if (type === undefined || name === undefined) throw malformed("a resource's name is not of the form TYPE.NAME");
  const parts = { module, mode: data ? "data" : "managed", type, name, ...(index && { key: Number(index) }) } as const;
  const { source, alias } = readProvider(resource.provider, type);
  const read = (object: UnmaskedMap, deposed?: string): RawInstance => {
    const attributes = requireMap(object.attributes, "an instance's `attributes`");
    const schemaVersion = Number(textOf(mapOr(object.meta).schema_version) ?? 0);
    return {
      address: formatAddress(parts),
      ...parts,
      provider: source,
      attributes: asRaw(attributes.id === undefined && object.id ? { ...attributes, id: object.id } : attributes),
      marks: [],
      dependencies: sortedSet(absoluteDependencies(resource.depends_on, module)),
      flat: true,
      ...(Number.isFinite(schemaVersion) && { schemaVersion }),
      ...(deposed && { deposed }),
      ...(object.tainted === true && { tainted: true }),
      ...(alias && { providerAlias: alias }),
    };
  };
  const deposed = listOr(resource.deposed).flatMap((object, at) =>
    isMap(object) ? [read(object, (at + 1).toString(16).padStart(8, "0"))] : [],
  );
  return resource.primary ? [read(requireMap(resource.primary, "a resource's `primary`")), ...deposed] : deposed;
}

export function readStateV3(document: UnmaskedMap): RawState {
  const state: RawState = { ...readHeader(document, "v3"), instances: [], outputs: [], checks: [], unshown: [] };
  for (const entry of requireMaps(document.modules, "`modules`")) {
    const module = textsOf(entry.path)
      .slice(1)
      .map((name) => `module.${name}`)
      .join(".");
    for (const output of readOutputs(entry.outputs)) (module ? state.unshown : state.outputs).push(output);
    for (const [label, resource] of entriesOf(requireMap(entry.resources, "a module's `resources`"))) {
      state.instances.push(...readV3Resource(label, requireMap(resource, "a resource"), module));
    }
  }
  for (const name of ["backend", "remote"]) {
    state.unshown.push({ name, value: asRaw(mapOr(document[name]).config ?? null), sensitive: false });
  }
  return state;
}
