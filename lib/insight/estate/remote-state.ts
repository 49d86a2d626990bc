/** Whether what a stored `terraform_remote_state` read still holds. */

import { digestOf } from "@/lib/core/secrets/digest";
import type { Hasher } from "@/lib/core/secrets/model";
import type { Output } from "@/lib/core/terraform/model";
import { entriesOf, isMap, type Value, valueAt } from "@/lib/core/terraform/value";

/** Undefined for the flat attributes of old states, whose outputs cannot be told apart. */
export function heldOutputs(attributes: Value): Map<string, Value> | undefined {
  const outputs = valueAt(attributes, ["outputs"]);
  return isMap(outputs) ? new Map(entriesOf(outputs)) : undefined;
}

/** The held outputs that would now be read differently. A new output makes nothing out of date. */
export function outdatedOutputs(attributes: Value, published: readonly Output[], hasher: Hasher): string[] {
  const digests = new Map(published.map(({ name, digest }) => [name, digest]));
  // Terraform stores no output that is null, and fills in from `defaults` what the producer lacks.
  const digestNow = (name: string): string =>
    digests.get(name) ?? digestOf(valueAt(attributes, ["defaults", name]) ?? null, hasher);
  return [...(heldOutputs(attributes) ?? [])].flatMap(([name, held]) =>
    digestOf(held, hasher) === digestNow(name) ? [] : name,
  );
}
