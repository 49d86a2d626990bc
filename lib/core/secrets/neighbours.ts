/** What a value's neighbours say about it: the name in a pair, a flag that calls it secret, the argument before. */
import { isList, isMap, type Unmasked, type UnmaskedMap } from "@/lib/core/terraform/value";
import { type Naming, namingOf, wordsOf } from "./names";
import { remembering } from "./remember";

const NAME_KEYS = ["name", "Name", "key", "Key"];
const FLAG = /^--(?!no-)[\w-]{2,60}$/;

/** Keys that say nothing but "this is the content". */
const CONTENT = /(?:values?|pattern|example|default|text|contents?|data|string|match|exact|equals|regex)$/i;
const VALUE = /values?$/i;
const COMPARED = /(?:values?|pattern|search_?string|match|exact|equals|regex)$/i;
const NAMES_A_FIELD =
  /^(?:\w*header(?:_?(?:name|key))?|selector|field_?to_?match|(?:cookie|param|parameter|variable|field|env|property|option|setting)_?(?:name|key)?)$/i;
const SECRECY_FLAG =
  /^(?:is_?)?(?:secured?|secret|sensitive|masked|encrypt(?:ed)?|hidden|password|confidential|write_?only)$/i;
const KIND_KEY = /^(?:\w+_)?(?:type|kind|visibility)$/i;
const SECRET_KIND = /^(?:secure_?string|secure|secret(?:_text|_string)?|sensitive|password|encrypted|concealed)$/;
/** A larger map is a collection, in which one entry says nothing of the next. */
const MOST_NEIGHBOURS = 60;

const isContent = remembering((key) => CONTENT.test(key));
const isKindKey = remembering((key) => KIND_KEY.test(key));
const isSecretKind = remembering((kind) => SECRET_KIND.test(wordsOf(kind)));
const mayNameField = remembering((key) => NAMES_A_FIELD.test(key));

function isStrong(naming: Naming): boolean {
  return naming === "secret" || naming === "password";
}

/** In a pair such as `{name: "DB_PASSWORD", value: …}`, the names that stand beside the value. */
export function pairNames(map: UnmaskedMap, key: string): string[] {
  const suffix = isContent(key) && VALUE.exec(key);
  if (!suffix) return [];
  const prefix = key.slice(0, suffix.index);
  return NAME_KEYS.map((name) => map[prefix + name]).filter((name) => typeof name === "string");
}

/** The header that a firewall rule matches is named a few blocks down. */
function headerIn(node: Unmasked | undefined, depth = 0): string | undefined {
  if (depth > 4) return undefined;
  if (isList(node)) return headerIn(node[0], depth + 1);
  if (!isMap(node)) return undefined;
  return typeof node.name === "string" ? node.name : headerIn(node.single_header ?? node.SingleHeader, depth + 1);
}

function saysSecret(key: string, neighbour: string, node: Unmasked | undefined): boolean {
  if (node === true || node === "true") return SECRECY_FLAG.test(neighbour);
  if (typeof node === "string" && isKindKey(neighbour)) return isSecretKind(node);
  if (!mayNameField(neighbour)) return false;
  const field = typeof node === "string" ? node : headerIn(node);
  // A name with a colon is a policy's condition.
  return typeof field === "string" && COMPARED.test(key) && !field.includes(":") && isStrong(namingOf(field));
}

/** `fallback` is what the key itself says. */
export function namingAmong(map: UnmaskedMap, key: string, fallback: Naming): Naming {
  if (!isContent(key) || isStrong(fallback)) return fallback;
  const value = map[key];
  if (typeof value === "string" || (isList(value) && typeof value[0] === "string")) {
    let count = 0;
    for (const neighbour in map) {
      if (neighbour !== key && saysSecret(key, neighbour, map[neighbour])) return "secret";
      if (++count > MOST_NEIGHBOURS) break;
    }
  }
  for (const name of pairNames(map, key)) {
    const naming = namingOf(name);
    // Several values are as often what a filter or selector looks for.
    if (key.endsWith("s") && (!isStrong(naming) || /[:/]/.test(name))) continue;
    // A harmless name does not outweigh where the pair sits: `connection_string { name = "MainDb" }`.
    if (naming !== "plain" && (naming !== "harmless" || fallback === "plain")) return naming;
  }
  return fallback;
}

/** Format 3's attributes by the dotted path of their block. A list of strings counts as its first. */
export function blocksOf(flat: UnmaskedMap): Map<string, Record<string, Unmasked>> {
  const blocks = new Map<string, Record<string, Unmasked>>();
  for (const [path, value] of Object.entries(flat)) {
    const [block, key] = placeOf(path);
    const entries = blocks.get(block) ?? Object.create(null);
    entries[key] ??= value;
    blocks.set(block, entries);
  }
  return blocks;
}

export function placeOf(path: string): [block: string, key: string] {
  const named = path.replace(/\.\d+$/, "");
  const dot = named.lastIndexOf(".");
  return [named.slice(0, dot + 1), named.slice(dot + 1)];
}

/** In a command's arguments, `--password` names the item after it. */
export function flagBefore(previous: Unmasked | undefined, item: Unmasked): string | undefined {
  const named = typeof previous === "string" && FLAG.test(previous) && typeof item === "string";
  return named && !item.startsWith("-") ? previous : undefined;
}

/** What follows `--secret` is as often a name. */
export function argumentNaming(flag: string, fallback: Naming): Naming {
  const naming = namingOf(flag);
  return naming === "plain" ? fallback : naming === "secret" ? "likely" : naming;
}
