/** Which state a `terraform_remote_state` reads, and whether what it read still holds. */

import { digestOf } from "@/lib/core/secrets/digest";
import type { Hasher } from "@/lib/core/secrets/model";
import { BACKEND_PATH } from "@/lib/core/terraform/backend-block";
import type { Output } from "@/lib/core/terraform/model";
import { entriesOf, isMap, type Value, valueAt } from "@/lib/core/terraform/value";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { objectKeyOf, readTarget } from "@/lib/platform/storage/backends";

export interface Target {
  backend: string;
  bucket?: string;
  /** Undefined if the configuration names no key, is masked, or is of a backend that no source can be. */
  key?: string;
  /** Of an `http` backend. */
  host?: string;
}

function backendKey(address: string): string | undefined {
  const name = address.split(/[?#]/)[0]?.split(BACKEND_PATH)[1];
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
  if (backend === "http") {
    const address = textAt("config", "address") ?? "";
    return { backend, key: backendKey(address), host: URL.canParse(address) ? new URL(address).hostname : undefined };
  }
  const workspace = textAt("workspace") ?? textAt("environment") ?? DEFAULT_WORKSPACE;
  const target = readTarget(backend, workspace, (name) => textAt("config", name));
  return { backend, bucket: target.bucket, key: objectKeyOf(target) };
}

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
