/** Whether two records in a state are of one real object. */
import type { Instance } from "@/lib/core/terraform/model";
import { entriesOf, isMap, mapOf, type Path, type Value, valueAt } from "@/lib/core/terraform/value";
import { canonical, isEmpty } from "./equality";

export const KUBERNETES_UID: Path = ["metadata", 0, "uid"];

/** Some providers reuse an id, as a name or a hash of content. These attributes then tell two objects apart. */
const DISTINGUISHING: Path[] = [
  ...["arn", "unique_id", "uid", "self_link", "resource_id", "filename", "region", "location", "project", "namespace"],
  ...["bucket", "create_date", "created_at", "created_date", "creation_date", "creation_timestamp"],
  ...["principal_id", "guid", "resource_guid", "virtual_machine_id"],
]
  .map((name): Path => [name])
  .concat([KUBERNETES_UID]);

/** Ids that many unrelated objects share. */
export const PLACEHOLDER_ID = /^(.{0,2}|none|null|static|default|id|placeholder)$/i;
const AZURE_ID = /^\/(subscriptions|providers)\//i;
/** A UUID, with or without its dashes. */
const GENERATED_ID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;

/** Types that are another name, or another version, of a type. */
const TYPE_ALIASES: [RegExp, string][] = [
  [/_v\d+((alpha|beta)\d+)?$/, ""],
  [/^aws_alb(?=_|$)/, "aws_lb"],
  [/^aws_s3_bucket_object$/, "aws_s3_object"],
  [/^null_resource$/, "terraform_data"],
];
/** These act on an object under its own id and name, and do not own it. */
export const BORROWS_IDENTITY = /^azapi_(update_resource|resource_action)$/;

function textAt({ attributes }: Instance, path: Path): string {
  const value = valueAt(attributes, path);
  return typeof value === "string" ? value : "";
}

/** Azure's ids and UUIDs mean the same in any case, and providers change the case that they record. */
function comparableId(value: Value | undefined): string | undefined {
  if (isEmpty(value)) return undefined;
  const caseless = typeof value === "string" && (AZURE_ID.test(value) || GENERATED_ID.test(value));
  return canonical(caseless ? value.toLowerCase().replace(/\/$/, "") : value);
}

function remoteId({ attributes }: Instance): string | undefined {
  return comparableId(valueAt(attributes, ["id"]));
}

/** The provider's id for the object, in canonical form, unless it is a placeholder. */
export function distinctiveId(instance: Instance): string | undefined {
  const id = valueAt(instance.attributes, ["id"]);
  return typeof id === "string" && PLACEHOLDER_ID.test(id) ? undefined : remoteId(instance);
}

export function contradicts(from: Instance, to: Instance): boolean {
  return DISTINGUISHING.some((path) => {
    const [old, next] = [from, to].map(({ attributes }) => comparableId(valueAt(attributes, path)));
    return old !== undefined && next !== undefined && old !== next;
  });
}

export function typeFamily({ type }: Instance): string {
  return TYPE_ALIASES.reduce((name, [pattern, alias]) => name.replace(pattern, alias), type);
}

/**
 * Equal for one object under any type. An id is not enough: a policy or an association takes the id, and even the ARN,
 * of what it is attached to, but has no name of its own.
 */
export function identityAcrossTypes(instance: Instance): string | undefined {
  const uid = textAt(instance, KUBERNETES_UID);
  if (GENERATED_ID.test(uid)) return uid;
  const [id, name] = [textAt(instance, ["id"]), textAt(instance, ["name"])];
  if (id === "" || name === "" || BORROWS_IDENTITY.test(instance.type)) return undefined;
  const link = textAt(instance, ["arn"]) || textAt(instance, ["self_link"]);
  const unique = link !== "" || GENERATED_ID.test(id) || AZURE_ID.test(id);
  return unique ? JSON.stringify([remoteId(instance), name, link]) : undefined;
}

/** `web` and `projects/shop/networks/web`, or `a:b` and `a,b`. */
function spellsTheSame(before: Instance, after: Instance): boolean {
  const [shorter = [], longer = []] = [before, after]
    .map((instance) =>
      textAt(instance, ["id"])
        .toLowerCase()
        .split(/[/:,|_]/)
        .filter(Boolean),
    )
    .sort((a, b) => a.length - b.length);
  const found = longer.reduce((count, part) => count + Number(part === shorter[count]), 0);
  return shorter.length > 0 && found === shorter.length;
}

function withoutId({ attributes }: Instance): string {
  const set = isMap(attributes) ? entriesOf(attributes).filter(([key, value]) => key !== "id" && !isEmpty(value)) : [];
  return canonical(mapOf(set));
}

/** Whether an address holds another object than before. A provider may rewrite an id without touching its object. */
export function isAnotherObject(before: Instance, after: Instance): boolean {
  const [old, next] = [before, after].map(({ attributes }) => valueAt(attributes, ["id"]));
  if (after.mode !== "managed" || isEmpty(old) || isEmpty(next) || canonical(old) === canonical(next)) return false;
  // Flat attributes are all text.
  if (before.flat !== after.flat && typeof old !== typeof next && String(old) === String(next)) return false;
  if (contradicts(before, after)) return true;
  if (remoteId(before) === remoteId(after)) return false;
  const reshaped = (before.schemaVersion ?? 0) !== (after.schemaVersion ?? 0);
  return !(spellsTheSame(before, after) && (reshaped || withoutId(before) === withoutId(after)));
}
