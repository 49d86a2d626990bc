/** Which state a `terraform_remote_state` reads, and whether what it read still holds. */

import { canonical } from "@/lib/core/diff/equality";
import { BACKEND_PATH } from "@/lib/core/terraform/backend-block";
import type { Output } from "@/lib/core/terraform/model";
import { entriesOf, isMap, isPartial, isSecret, type Value, valueAt } from "@/lib/core/terraform/value";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { objectKeyOf, readTarget } from "@/lib/platform/storage/backends";

export interface Target {
  backend: string;
  bucket?: string;
  /** Undefined if the configuration names no key, is masked, or is of a backend that no source can be. */
  key?: string;
}

function backendKey(address: string | undefined): string | undefined {
  const name = address?.split(/[?#]/)[0]?.split(BACKEND_PATH)[1];
  try {
    return name && decodeURIComponent(name);
  } catch {
    return undefined;
  }
}

export function targetOf(attributes: Value): Target {
  const textAt = (...path: string[]): string | undefined => {
    // State format 3 has flat attributes.
    const value = valueAt(attributes, path) ?? valueAt(attributes, [path.join(".")]);
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const backend = textAt("backend") ?? "unknown";
  if (backend === "http") return { backend, key: backendKey(textAt("config", "address")) };
  const workspace = textAt("workspace") ?? textAt("environment") ?? DEFAULT_WORKSPACE;
  const target = readTarget(backend, workspace, (name) => textAt("config", name));
  return { backend, bucket: target.bucket, key: objectKeyOf(target) };
}

/** Among the apps with the target's key: the one in its bucket, or else the only one. */
export function chooseProducer<T extends { bucket: string | undefined }>(
  target: Target,
  candidates: readonly T[],
): T | undefined {
  const inBucket = candidates.find(({ bucket }) => bucket === target.bucket);
  return inBucket ?? (candidates.length === 1 ? candidates[0] : undefined);
}

/** Undefined for the flat attributes of old states, whose outputs cannot be told apart. */
export function heldOutputs(attributes: Value): Map<string, Value> | undefined {
  const outputs = valueAt(attributes, ["outputs"]);
  return isMap(outputs) ? new Map(entriesOf(outputs)) : undefined;
}

/** The held outputs that the producer has since changed or removed. A new output makes nothing out of date. */
export function outdatedOutputs(held: ReadonlyMap<string, Value>, published: readonly Output[]): string[] {
  const byName = new Map(published.map((output) => [output.name, output]));
  return [...held].flatMap(([name, value]) => {
    const output = byName.get(name);
    // Terraform does not store an output that is null.
    if (!output) return value === null ? [] : [name];
    const same =
      canonical(value) === canonical(output.value) ||
      ((isSecret(value) || isPartial(value)) && value.digest === output.digest);
    return same ? [] : [name];
  });
}
