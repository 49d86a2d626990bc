/**
 * Terraform lets providers built on its older SDK store other values than they planned. These are the ways in which
 * they commonly do. History lists such a value, but does not hold it against the apply.
 */
import { identical, isEmpty } from "@/lib/core/diff/equality";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { isList, isMap, isPartial, isSecret, type Value } from "@/lib/core/terraform/value";

/** Stamps that a service renews with each update. */
const STAMP = /^(etag|version_id|generation|last_(modified|updated)(_\w+)?|(updated?|modified)_(at|on|date|time))$/;
const COUNTER = /^(version|revision|latest_version)$/;
/** What services call a setting that nobody has made. */
const NO_CHOICE = /^(default|standard|none)$/i;

/** A password that the plan left unset is nobody's default. */
function holdsSecret(value: Value | undefined): boolean {
  if (isList(value) || isMap(value)) return Object.values(value).some(holdsSecret);
  return isPartial(value) || (isSecret(value) && value.reason !== "generated");
}

interface Attribute {
  change: PlannedChange;
  name: string;
  planned: Value;
  stored: Value | undefined;
}

export type Excuse = (attribute: Attribute) => boolean;

/** Unset on a new object, and stored with a value. The provider may have chosen it, and so may another configuration. */
export function isFilledIn({ change, planned, stored }: Attribute): boolean {
  if (!change.actions.includes("create") || holdsSecret(stored)) return false;
  if (planned === null) return !isList(stored) && !isMap(stored);
  return isList(planned) && planned.length === 0 && isList(stored) && stored.length === 1 && isMap(stored[0]);
}

function choosesNothing(value: Value | undefined): boolean {
  if (isList(value) || isMap(value)) return Object.values(value).every(choosesNothing);
  return !value || (typeof value === "string" && NO_CHOICE.test(value));
}

export function isRewrite(attribute: Attribute): boolean {
  const { change, name, planned, stored } = attribute;
  // It mirrors `tags`, which is checked, and some services drop it on creation.
  if (name === "tags_all") return isEmpty(stored);
  if (change.actions.includes("create")) return isFilledIn(attribute) && choosesNothing(stored);
  if (!isMap(change.before) || !identical(change.before[name], planned)) return false;
  return (
    STAMP.test(name) ||
    (COUNTER.test(name) && typeof planned === "number" && typeof stored === "number" && stored > planned)
  );
}

/** What is planned, with the stored value of each attribute that is excused. */
export function withExcused(change: PlannedChange, stored: Value, isExcused: Excuse): Value {
  const { after } = change;
  if (change.type === "terraform_data" || !isMap(after) || !isMap(stored)) return after;
  return Object.fromEntries(
    Object.entries(after).map(([name, planned]) => [
      name,
      isExcused({ change, name, planned, stored: stored[name] }) ? (stored[name] ?? null) : planned,
    ]),
  );
}
