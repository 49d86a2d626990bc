/** The words by which two environments name themselves. */

import { groupBy } from "@/lib/core/lists/group-by";
import type { Instance } from "@/lib/core/terraform/model";
import { entriesOf, isMap, valueAt } from "@/lib/core/terraform/value";
import type { NamedApp } from "@/lib/core/terraform/workspace";
import type { Role } from "./roles";

export interface Environment extends NamedApp {
  instances: Instance[];
}

const SYNONYMS = [
  ["dev", "development"],
  ["prod", "production", "prd"],
  ["staging", "stage", "stg"],
  ["test", "testing", "tst"],
];

export const ENVIRONMENT_NAMES = [...SYNONYMS.flat(), "qa", "uat", "sandbox", "preprod"];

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

const COMPASS = "(?:north|south|east|west|central)";

/** As AWS, Google Cloud and Azure spell them. */
const REGION = [
  String.raw`(?:[a-z]{2}(?:-gov)?|europe|asia|australia|africa|(?:north|south)america)-${COMPASS}+-?\d+(?:-?[a-f])?`,
  String.raw`${COMPASS}+(?:us|europe|asia|india)\d?`,
  `(?:uk|uae|japan|korea|australia|canada|brazil|france|germany|norway|sweden|switzerland)${COMPASS}+`,
].join("|");

const ANY_REGION = new RegExp(REGION, "gi");

function wordsIn(...texts: string[]): string[] {
  const text = texts.join(" ").toLowerCase();
  // A short number is as likely to be a size or a version.
  return (text.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !/^(.|\d\d)$/u.test(word));
}

export interface OwnWords {
  /** Known names of environments, and the words of its workspace and environment tag. */
  environment: string[];
  /** Those and the rest of its name, such as `acme` or `large`, which may mean something else in a value. */
  names: string[];
  /** With the words of any region, which serve only to line resources up. */
  all: string[];
}

export function wordsOf({ name, workspace, instances }: Environment): OwnWords {
  const stated = [workspace === "default" ? "" : workspace, ...commonestTag(instances)].join(" ");
  const withoutRegions = (text: string): string[] => wordsIn(text.replace(ANY_REGION, " "));
  const [named, declared] = [withoutRegions(name), withoutRegions(stated)];
  return {
    environment: [...named.filter((word) => ENVIRONMENT_NAMES.includes(word)), ...declared],
    names: [...named, ...declared],
    all: wordsIn(name, stated),
  };
}

/** For each side, the words of its name, workspace and environment tag that the other side lacks. */
export function ownWords(a: Environment, b: Environment): [OwnWords, OwnWords] {
  const [left, right] = [wordsOf(a), wordsOf(b)];
  const only = (own: OwnWords, other: OwnWords): OwnWords => {
    const unshared = (words: string[]): string[] => [...new Set(words)].filter((word) => !other.all.includes(word));
    return { environment: unshared(own.environment), names: unshared(own.names), all: unshared(own.all) };
  };
  return [only(left, right), only(right, left)];
}

const DEVICE_FILE = "dev/(?:null|zero|std|u?random|xvd|sd[a-z]|nvme)";

/** A word that is part of a region, a device's path, an IP address or a version is not the app's name. */
const NEVER_A_NAME = new RegExp(String.raw`((?<![a-z])(?:${REGION})|${DEVICE_FILE}|\d+(?:\.\d+)+)`);

const ENVIRONMENT = "\u0000env";

const ANY_SCRIPT = { alphanumeric: String.raw`\p{L}\p{N}`, upper: String.raw`\p{Lu}`, lower: String.raw`\p{Ll}\p{N}` };
/** For ASCII text these mean the same, and compile a hundred times as fast. A change set needs patterns for each app. */
const ASCII = { alphanumeric: "A-Za-z0-9", upper: "A-Z", lower: "a-z0-9" };
const NOT_ASCII = /[^\0-\x7f]/;

/** Each word and its synonyms, in the spellings that count. */
function spellingsOf(words: readonly string[]): { plain: string[]; capitalised: string[] } {
  const all = words.flatMap((word) => SYNONYMS.find((group) => group.includes(word)) ?? word);
  return {
    plain: all.flatMap((word) => [word, word.toUpperCase()]),
    capitalised: all.map((word) => word.charAt(0).toUpperCase() + word.slice(1)),
  };
}

/** Replaces a side's own words where they stand whole, in `shop-dev` or `ShopDevRole` but not in `device`. */
export function wordReplacer(words: readonly string[]): (text: string) => string {
  if (words.length === 0) return (text) => text;
  const { plain, capitalised } = spellingsOf(words);
  const patterns = new Map<typeof ASCII, RegExp>();
  function patternFor(classes: typeof ASCII): RegExp {
    const { alphanumeric, upper, lower } = classes;
    const word = `(?:(?<![${alphanumeric}])(?:${plain.join("|")})(?![${alphanumeric}])|(?<![${upper}])(?:${capitalised.join("|")})(?![${lower}]))`;
    const pattern = new RegExp(`${word}(?:[-_]${word})*`, "gu");
    patterns.set(classes, pattern);
    return pattern;
  }
  return (text) => {
    const classes = NOT_ASCII.test(text) ? ANY_SCRIPT : ASCII;
    return text.replace(patterns.get(classes) ?? patternFor(classes), ENVIRONMENT);
  };
}

/** Sets aside, in a value, as many of a side's words as the attribute's role allows. */
export function valueReplacer({ environment, names }: OwnWords): (text: string, role: Role) => string {
  const replacers = { name: wordReplacer(names), other: wordReplacer(environment) };
  const spellings = {
    name: Object.values(spellingsOf(names)).flat(),
    other: Object.values(spellingsOf(environment)).flat(),
  };
  return (text, role) => {
    // Most texts hold none of the words, wherever they are cut.
    if (role === "setting" || !spellings[role].some((word) => text.includes(word))) return text;
    return text
      .split(NEVER_A_NAME)
      .map((part, index) => (index % 2 === 0 ? replacers[role](part) : part))
      .join("");
  };
}
