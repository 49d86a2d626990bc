/** The words by which two environments name themselves. */

import { groupBy } from "@/lib/core/lists/group-by";
import type { Instance } from "@/lib/core/terraform/model";
import { entriesOf, isMap, valueAt } from "@/lib/core/terraform/value";
import type { NamedApp } from "@/lib/core/terraform/workspace";

export interface Environment extends NamedApp {
  instances: Instance[];
}

const SYNONYMS = [
  ["dev", "development"],
  ["prod", "production", "prd"],
  ["staging", "stage", "stg"],
  ["test", "testing", "tst"],
];

const ENVIRONMENT_TAG = /^(env|environment|stage)$/i;

function commonestTag(instances: readonly Instance[]): string[] {
  const values = instances.flatMap(({ mode, attributes }) => {
    const tags = ["tags_all", "tags", "labels"].map((name) => valueAt(attributes, [name])).find(isMap);
    const entries = mode === "managed" && isMap(tags) ? entriesOf(tags) : [];
    return entries.flatMap(([name, value]) => (ENVIRONMENT_TAG.test(name) && typeof value === "string" ? value : []));
  });
  const [commonest = []] = [...groupBy(values, (value) => value).values()].sort((a, b) => b.length - a.length);
  return commonest.slice(0, 1);
}

function wordsOf({ name, workspace, instances }: Environment): string[] {
  const text = [name, workspace === "default" ? "" : workspace, ...commonestTag(instances)].join(" ");
  // A short number is as likely to be a size or a version.
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !/^(.|\d\d)$/u.test(word));
}

/** For each side, the words of its name, workspace and environment tag that the other side lacks. */
export function ownWords(a: Environment, b: Environment): [string[], string[]] {
  const [left, right] = [wordsOf(a), wordsOf(b)];
  const only = (own: string[], other: string[]): string[] => [...new Set(own)].filter((word) => !other.includes(word));
  return [only(left, right), only(right, left)];
}

const DEVICE_FILE = "dev/(?:null|zero|std|u?random|xvd|sd[a-z]|nvme)";

const ENVIRONMENT = "\u0000env";

/** Replaces a side's own words where they stand whole, in `shop-dev` or `ShopDevRole` but not in `device`. */
export function wordReplacer(words: readonly string[]): (text: string) => string {
  if (words.length === 0) return (text) => text;
  const all = words.flatMap((word) => SYNONYMS.find((group) => group.includes(word)) ?? word);
  const capitalised = all.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("|");
  const plain = all.flatMap((word) => [word, word.toUpperCase()]).join("|");
  const word = String.raw`(?:(?<![\p{L}\p{N}])(?:${plain})(?![\p{L}\p{N}])|(?<!\p{Lu})(?:${capitalised})(?![\p{Ll}\p{N}]))`;
  const pattern = new RegExp(`(?!${DEVICE_FILE})${word}(?:[-_]${word})*`, "gu");
  return (text) => text.replace(pattern, ENVIRONMENT);
}
