/** When two apps' changes are the same change. It reads only what a reviewer is shown, so it can tell of no secret. */
import type { AttributeChange, Change } from "@/lib/core/diff/model";
import { codeOf } from "@/lib/core/diff-view/code";
import type { Item } from "@/lib/core/diff-view/items";
import { resourceOf } from "@/lib/core/terraform/address";
import { isUnknown, type Path } from "@/lib/core/terraform/value";
import { formOf } from "@/lib/insight/environments/expected";
import type { Rewrite } from "./allowances";

const TAGS = /^(tags|tags_all|labels|effective_labels|terraform_labels)$/;
const ONE_WORD = /^[\w.:/+=$-]*$/;
const ITEM_NAMES = /\[[^\]]*\]/g;

/** A provider's harmless rewrites count only where there is nothing else. */
export function tellingRows({ attributes }: Change): AttributeChange[] {
  const rows = attributes.filter(({ noise }) => !noise);
  return rows.length > 0 ? rows : attributes;
}

/** Such a change means the same on any resource. */
export function changesOnlyTags({ section, change }: Item): boolean {
  if (section !== "changes" || change.action !== "update") return false;
  if (change.previousAddress || change.importing !== undefined) return false;
  const rows = tellingRows(change);
  return rows.length > 0 && rows.every(({ path, noise }) => !noise && TAGS.test(String(path[0])));
}

/** An attribute's name is the provider's word, but a list item's may be the app's. */
function labelForm({ label }: AttributeChange, rewrite: Rewrite): string {
  return label.replace(ITEM_NAMES, (name) => rewrite(name, "name"));
}

/** A type is the provider's word too. */
function addressForm(address: string, { type }: Change, rewrite: Rewrite): string {
  return (type ? address.split(`${type}.`) : [address]).map((part) => rewrite(part, "name")).join(`${type}.`);
}

/**
 * Nobody chose what a provider works out afresh, unless it is the reason for a replacement. In an update that is taken to
 * be a plain value, such as an address or a time, beside an edit that is known: a policy may be unknown too, and matters.
 */
function isRecomputed({ path, before, after, forcesReplacement }: AttributeChange, change: Change): boolean {
  if (!isUnknown(after) || forcesReplacement) return false;
  if (change.action === "replace") return true;
  const isPlain = typeof before === "number" || (typeof before === "string" && ONE_WORD.test(before));
  return path.length === 1 && isPlain && change.attributes.some((row) => !row.noise && !isUnknown(row.after));
}

function rowForm(row: AttributeChange, change: Change, rewrite: Rewrite): string {
  const { op, path, before, after, only, forcesReplacement } = row;
  const isOwnId = change.action === "delete" && ["id", "arn"].includes(row.label);
  const old = isOwnId || isRecomputed(row, change) ? null : formOf(before, rewrite, path);
  return JSON.stringify([labelForm(row, rewrite), op, old, formOf(after, rewrite, path), only, forcesReplacement]);
}

const IMPORT_ID: Path = ["id"];

/** Leaves out the instance's key, so that the instances of one resource can be counted together. */
export function signatureOf(item: Item, rewrite: Rewrite): string {
  const { section, mark, change, findings } = item;
  const { address, previousAddress, provider, actions, importing, notes } = change;
  const place = (given: string): string => addressForm(resourceOf(given), change, rewrite);
  return JSON.stringify([
    [section, mark, actions],
    changesOnlyTags(item) ? "tags" : [provider, place(address), previousAddress && place(previousAddress)],
    formOf(importing, rewrite, IMPORT_ID),
    notes.map((note) => rewrite(note, "name")),
    codeOf(item.trace, change, "block")?.provisioners.map(({ when, arguments: given }) => [
      when,
      given.map(({ name, text }) => [name, text && rewrite(text, "name")]),
    ]) ?? [],
    findings.map(({ rule, severity }) => `${rule} ${severity}`),
    tellingRows(change).map((row) => rowForm(row, change, rewrite)),
  ]);
}

/** Which instances make the change. To destroy one of them is not to destroy thirty. */
export function reachOf(item: Item, rewrite: Rewrite): string {
  if (changesOnlyTags(item)) return "";
  const { change } = item;
  const addresses = [change.address, change.previousAddress ?? ""];
  return JSON.stringify(addresses.map((address) => addressForm(address, change, rewrite)));
}
