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

/** A password that the plan left unset is nobody's default. */
function holdsSecret(value: Value | undefined): boolean {
  if (isList(value) || isMap(value)) return Object.values(value).some(holdsSecret);
  return isPartial(value) || (isSecret(value) && value.reason !== "generated");
}

function isRewrite(change: PlannedChange, name: string, planned: Value, stored: Value | undefined): boolean {
  // It mirrors `tags`, which is checked, and some services drop it on creation.
  if (name === "tags_all") return isEmpty(stored);
  if (change.actions.includes("create")) {
    if (holdsSecret(stored)) return false;
    const defaultBlock =
      isList(planned) && planned.length === 0 && isList(stored) && stored.length === 1 && isMap(stored[0]);
    return defaultBlock || (planned === null && !isList(stored) && !isMap(stored));
  }
  if (!isMap(change.before) || !identical(change.before[name], planned)) return false;
  return (
    STAMP.test(name) ||
    (COUNTER.test(name) && typeof planned === "number" && typeof stored === "number" && stored > planned)
  );
}

/** What is planned, with the stored value of each attribute that the provider may have rewritten. */
export function withProviderRewrites(change: PlannedChange, stored: Value): Value {
  const planned = change.after;
  if (change.type === "terraform_data" || !isMap(planned) || !isMap(stored)) return planned;
  return Object.fromEntries(
    Object.entries(planned).map(([name, value]) => [
      name,
      isRewrite(change, name, value, stored[name]) ? (stored[name] ?? null) : value,
    ]),
  );
}
