/** A mark over a whole block also covers the ids, hosts and user names in it, which are no secret elsewhere. */
import { isSuspect } from "./generated";
import { type Naming, namesPlace, namingOf } from "./names";
import { findGeneratedParts, findSecretParts } from "./parts";
import { publicByName } from "./public";
import { isUuid, looksLikeName } from "./values";

function isAddress(text: string): boolean {
  if (isUuid(text) || looksLikeName(text) || /^\d+$/.test(text)) return true;
  return /^[a-z\d_:@-]+[./-][a-z\d_:@./-]+$/.test(text) && !isSuspect(text) && findGeneratedParts(text).length === 0;
}

/** `key` is the nearest one inside the block, and `block` is what the block's own name says. */
export function isBystander(key: string | undefined, text: string, block: Naming = "plain"): boolean {
  if (key === undefined) return false;
  const naming = namingOf(key);
  if (naming === "harmless" && looksLikeName(text)) return true;
  // A `secret_id` is as often the secret itself.
  if ((naming !== "harmless" && naming !== "plain") || /secret|token|pass/i.test(key)) return false;
  // In a map of passwords, a key only says whose each one is.
  if (block === "password" || block === "collection") return naming === "harmless" && isUuid(text);
  const identifies =
    publicByName(key) === "everything" || ((naming === "harmless" || namesPlace(key)) && isAddress(text));
  return identifies && findSecretParts(text).length === 0;
}
