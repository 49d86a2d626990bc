/** The parts of an instance that a search may look at: never a masked part, its digest or its placeholder. */

import type { Instance } from "@/lib/core/terraform/model";
import {
  entriesOf,
  isBigNumber,
  isList,
  isMap,
  isPartial,
  type Path,
  SECRET_TOKENS,
  type Value,
} from "@/lib/core/terraform/value";
import { storable } from "@/lib/platform/db/columns";

export interface Leaf {
  path: Path;
  /** With `GAP` for each masked part. */
  text: string;
}

/** No term can hold it, so no match spans a masked part. */
export const GAP = "\u001f";

const KEY_STAND_INS = /\(sensitive [\da-f]{12}\)/g;
const TAG_MAP = /^(tags|tags_all|\w*labels|annotations)$/;

/** For addresses and map keys, where a secret is replaced by a stand-in. */
export function readableName(name: string): string {
  return name.replace(KEY_STAND_INS, GAP);
}

export function leavesOf(value: Value, path: Path = [], leaves: Leaf[] = []): Leaf[] {
  if (isList(value)) for (const [index, item] of value.entries()) leavesOf(item, [...path, index], leaves);
  else if (isMap(value)) for (const [key, child] of entriesOf(value)) leavesOf(child, [...path, key], leaves);
  else if (isPartial(value)) leaves.push({ path, text: readableName(value.text.replace(SECRET_TOKENS, GAP)) });
  else if (isBigNumber(value)) leaves.push({ path, text: value.digits });
  else if (typeof value !== "object") leaves.push({ path, text: String(value) });
  return leaves;
}

/** The names of tags are the user's own words. Those of other attributes are the provider's, and match everywhere. */
export function tagName(path: Path): string | undefined {
  const name = path.at(-1);
  return typeof name === "string" && TAG_MAP.test(String(path.at(-2))) ? readableName(name) : undefined;
}

/** One character for one, whatever stands around it, so that a match has the same place in the original. */
export function foldCase(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

/** Each distinct text once. It narrows a search, whose matches are then confirmed on the instance itself. */
export function searchText(instance: Instance): string {
  const texts = new Set([readableName(instance.address)]);
  for (const { path, text } of leavesOf(instance.attributes)) texts.add(text).add(tagName(path) ?? "");
  return storable(foldCase([...texts].join(GAP)));
}
