/** The outline of a plan's `configuration`, whose literals may be secrets. Only names and keyed hashes come out. */
import { referencesIn } from "@/lib/core/terraform/configuration";
import { type Field, listOr, mapOr, textOf } from "@/lib/core/terraform/fields";
import { type ConfigurationPart, type FoundPart, GIVEN_VALUE, linkParts } from "@/lib/core/terraform/outline";
import { asRaw, openRaw, type RawPlan } from "@/lib/core/terraform/raw";
import { entriesOf, type UnmaskedMap } from "@/lib/core/terraform/value";
import { inKeyOrder } from "./digest";
import type { Hasher } from "./model";

/** The JSON's names for what the configuration calls otherwise. */
const ARGUMENT_NAMES = new Map([
  ["provisioners", "provisioner"],
  ["count_expression", "count"],
  ["for_each_expression", "for_each"],
  ["provider_config_key", "provider"],
  ["version_constraint", "version"],
  ["expression", "value"],
]);

const NOT_ARGUMENTS = new Set(["address", "mode", "type", "name", "module", "module_address", "expressions"]);

function partOf(prefix: string, block: string, name: string, value: Field): FoundPart {
  const text = JSON.stringify(inKeyOrder(asRaw(value ?? null)));
  return { prefix, block, name, text, references: referencesIn(value) };
}

function partsOfBlock(prefix: string, block: string, body: UnmaskedMap): FoundPart[] {
  const settings = entriesOf(body).filter(([name]) => !NOT_ARGUMENTS.has(name));
  return [
    partOf(prefix, block, "", null),
    ...settings.map(([name, value]) => partOf(prefix, block, ARGUMENT_NAMES.get(name) ?? name, value)),
    ...entriesOf(mapOr(body.expressions)).map(([name, value]) => partOf(prefix, block, name, value)),
  ];
}

function partsOfModule(module: UnmaskedMap, prefix: string): FoundPart[] {
  const named = (kind: string, blocks: Field): FoundPart[] =>
    entriesOf(mapOr(blocks)).flatMap(([name, body]) => partsOfBlock(prefix, `${kind}.${name}`, mapOr(body)));
  return [
    ...[...listOr(module.resources), ...listOr(module.actions)]
      .map(mapOr)
      .flatMap((body) => partsOfBlock(prefix, textOf(body.address) ?? "", body)),
    ...named("var", module.variables),
    ...named("output", module.outputs),
    ...named("module", module.module_calls),
    ...entriesOf(mapOr(module.module_calls)).flatMap(([name, call]) =>
      partsOfModule(mapOr(mapOr(call).module), `${prefix}module.${name}.`),
    ),
  ];
}

export function renderedOutline(plan: RawPlan, hasher: Hasher): ConfigurationPart[] {
  const configuration = mapOr(openRaw(plan.configuration));
  const providers = Object.values(mapOr(configuration.provider_config))
    .map(mapOr)
    .flatMap((body) => {
      const module = textOf(body.module_address);
      return partsOfBlock(module ? `${module}.` : "", `provider.${textOf(body.name) ?? ""}`, body);
    });
  const values = plan.variables.map(({ name, value }) => ({
    ...partOf("", `var.${name}`, GIVEN_VALUE, openRaw(value)),
    references: [],
  }));
  const found = [...partsOfModule(mapOr(configuration.root_module), ""), ...providers, ...values];
  return linkParts(found, (text) => hasher.structure(text));
}
