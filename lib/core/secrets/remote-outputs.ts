/** Outputs read through `terraform_remote_state` lose their marks, so each stays masked until shown harmless. */
import { isList, isMap, isSecret, type Value } from "@/lib/core/terraform/value";
import type { Guide } from "./guides";

const OUTPUT: Guide = { verdict: "remote", step: () => undefined };
const OUTPUTS: Guide = { verdict: undefined, step: () => OUTPUT };
const OWN_ATTRIBUTES = new Set(["backend", "config", "defaults", "environment", "id", "workspace"]);

/** Before Terraform 0.12 the outputs sit among the data source's own attributes. */
export const remoteGuide: Guide = {
  verdict: undefined,
  step: (key) => (key === "outputs" ? OUTPUTS : OWN_ATTRIBUTES.has(String(key)) ? undefined : OUTPUT),
};

/** The digests to look for among the non-sensitive outputs of other apps. */
export function remoteDigests(value: Value): string[] {
  if (isSecret(value)) return value.reason === "remote" ? [value.digest] : [];
  return isList(value) || isMap(value) ? Object.values(value).flatMap(remoteDigests) : [];
}

/** Fills in the outputs that `harmless` holds, by `Output.digest`. */
export function revealRemoteOutputs(value: Value, harmless: ReadonlyMap<string, Value>): Value {
  if (isSecret(value)) return (value.reason === "remote" ? harmless.get(value.digest) : undefined) ?? value;
  if (isList(value)) return value.map((item) => revealRemoteOutputs(item, harmless));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, revealRemoteOutputs(child, harmless)]));
}
