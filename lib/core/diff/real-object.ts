import type { Instance } from "@/lib/core/terraform/model";
import { type Path, valueAt } from "@/lib/core/terraform/value";
import { KUBERNETES_UID } from "./object-identity";

/** Their objects exist only in the state, or on whichever machine ran Terraform. */
const LOGICAL_TYPE = /^(random|null|tls|time|local|terraform|external|archive|template|cloudinit|http)(_|$)/;

const UUID = /^(?!0{8}-)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Ids that name their account, or that a service makes up. A name such as `web` recurs in every account. */
const UNIQUE_IDS = [
  /^arn:[\w-]+:/,
  /^[a-z]+(-[a-z]+)*-[\da-f]{17}$/,
  /^\/subscriptions\/[\da-f-]{36}\//i,
  /^(projects|organizations|folders)\/[^/]+\/./,
  /^ocid1\./,
  UUID,
];

/** Equal for two instances only if they manage the same real object. Undefined when nothing proves which it is. */
export function realObject({ mode, type, attributes }: Instance): string | undefined {
  if (mode !== "managed" || LOGICAL_TYPE.test(type)) return undefined;
  const textAt = (...path: Path): string => {
    const value = valueAt(attributes, path);
    return typeof value === "string" ? value : "";
  };
  const id = textAt("id");
  const proof = [
    textAt("arn").startsWith("arn:") && textAt("arn"),
    textAt("self_link").startsWith("https://") && textAt("self_link"),
    UUID.test(textAt(...KUBERNETES_UID)) && textAt(...KUBERNETES_UID),
    UNIQUE_IDS.some((pattern) => pattern.test(id)) && "id",
  ].find(Boolean);
  // The id counts too, since some types keep another object's ARN under `arn`.
  return proof && id ? JSON.stringify([type, proof, id]) : undefined;
}
