/** How to know an object again in another app's state, where its address says nothing. */
import { createHash } from "node:crypto";
import type { Instance } from "@/lib/core/terraform/model";
import { valueAt } from "@/lib/core/terraform/value";
import { canonical, isEmpty } from "./equality";
import { distinctiveId, KUBERNETES_UID, typeFamily } from "./object-identity";
import { realObject } from "./real-object";

/** Ids that a service or a provider makes up, and never gives out again. */
const MADE_UP_ID = /^"([\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}|[a-z-]+-[\da-f]{17}|\d{15,}|ocid1\..+)"$/i;
/** These differ for an object that was made again under its old name. */
const BIRTH_MARKS = [
  ...["unique_id", "uid", "resource_guid", "virtual_machine_id", "dbi_resource_id", "cluster_resource_id"],
  ...["create_date", "created_at", "created_date", "creation_date", "creation_timestamp"],
];

/** Whatever else it is, a proof is a digest of all the attributes: the id alone may recur in another account. */
export const Proof = { unique: "unique", name: "name" } as const;

function digest(text: string): string {
  return createHash("md5").update(text).digest("base64url");
}

/** `KEY PROOF`. The key is equal for one object in any app. Empty for what cannot move by itself. */
export function recognitionOf(instance: Instance): string {
  if (instance.mode !== "managed" || instance.deposed) return "";
  const { attributes } = instance;
  const type = typeFamily(instance);
  const id = distinctiveId(instance);
  if (id && MADE_UP_ID.test(id)) return `${digest(type + id)} ${Proof.unique}`;
  const real = realObject({ ...instance, type });
  if (real) {
    const marks = [KUBERNETES_UID, ...BIRTH_MARKS.map((name) => [name])]
      .map((path) => valueAt(attributes, path))
      .filter((value) => !isEmpty(value));
    return `${digest(real + canonical(marks[0]))} ${marks.length > 0 ? Proof.unique : Proof.name}`;
  }
  if (isEmpty(attributes)) return "";
  const content = digest(canonical(attributes));
  return `${digest(type + (id ?? content))} ${content}`;
}
