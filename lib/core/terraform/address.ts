/** Resource addresses, written and read as Terraform 1.3 and later prints them. */
import type { Identity } from "./model";

export type AddressParts = Pick<Identity, "module" | "mode" | "type" | "name" | "key">;
type Key = Identity["key"];

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const KEY = String.raw`\[(?:-?\d+|\*|${QUOTED})\]`;
const NAME = String.raw`[^.\[\]"\s]+`;
const STEP = String.raw`module\.${NAME}(?:${KEY})?`;
const ADDRESS = new RegExp(String.raw`^((?:${STEP}\.)*)(?:(data|ephemeral)\.)?(${NAME})\.(${NAME})(${KEY})?$`, "s");
const KEYS = new RegExp(KEY, "gs");
const STEPS = new RegExp(STEP, "gs");
const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const ESCAPES: Record<string, string> = {
  '"': '\\"',
  "\\": "\\\\",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  $: "$$",
  "%": "%%",
};
const UNESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", a: "\x07", b: "\b", f: "\f", v: "\v" };

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  return ESCAPES[character] ?? (code > 0xffff ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
}

/** `[0]`, `["a"]`, or nothing. */
export function formatKey(key: Key): string {
  if (key === undefined) return "";
  return typeof key === "number" ? `[${key}]` : `["${key.replace(NEEDS_ESCAPE, escapeCharacter)}"]`;
}

function parseKey(bracketed: string | undefined): Key {
  if (bracketed === undefined || bracketed === "[*]") return undefined;
  if (bracketed[1] !== '"') return Number(bracketed.slice(1, -1));
  const escapes = /\\(?:(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|x[\da-fA-F]{2})|(.))|([$%])\3(?=\{)/gs;
  return bracketed.slice(2, -2).replace(escapes, (_all, hex?: string, letter?: string, doubled?: string) => {
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1), 16));
    return letter ? (UNESCAPES[letter] ?? letter) : (doubled ?? "");
  });
}

export function formatAddress({ module, mode, type, name, key }: AddressParts): string {
  return `${module ? `${module}.` : ""}${mode === "managed" ? "" : `${mode}.`}${type}.${name}${formatKey(key)}`;
}

/** Undefined if the text is not the address of a resource or of one of its instances. */
export function parseAddress(address: string): AddressParts | undefined {
  const [, module = "", mode = "managed", type, name, bracketed] = ADDRESS.exec(address) ?? [];
  if (type === undefined || name === undefined || (type === "module" && mode === "managed")) return undefined;
  const key = parseKey(bracketed);
  return { module: module.slice(0, -1), mode: mode as Identity["mode"], type, name, ...(key !== undefined && { key }) };
}

/** The address without any instance key, its modules' included. */
export function resourceOf(address: string): string {
  return address.includes("[") ? address.replace(KEYS, "") : address;
}

/** `module.a["x"].module.b` gives `module.a["x"]` and `module.b`. */
export function moduleSteps(module: string): string[] {
  return module.match(STEPS) ?? [];
}

/** Rewrites the string keys of any address. A key that `replace` returns unchanged keeps its spelling. */
export function replaceKeys(address: string, replace: (key: string) => string): string {
  if (!address.includes('["')) return address;
  return address.replace(KEYS, (bracketed) => {
    const key = parseKey(bracketed);
    if (typeof key !== "string") return bracketed;
    const replaced = replace(key);
    return replaced === key ? bracketed : formatKey(replaced);
  });
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

function compareKeys(a: Key, b: Key): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  const rank = (key: Key): number => (key === undefined ? 0 : typeof key === "number" ? 1 : 2);
  return rank(a) - rank(b);
}

const splitModules = new Map<string, [name: string, key: Key][]>();

function splitModule(module: string): [name: string, key: Key][] {
  let steps = splitModules.get(module);
  if (!steps) {
    steps = moduleSteps(module).map((step) => {
      const bracket = step.indexOf("[");
      return bracket < 0 ? [step, undefined] : [step.slice(0, bracket), parseKey(step.slice(bracket))];
    });
    if (splitModules.size > 20_000) splitModules.clear();
    splitModules.set(module, steps);
  }
  return steps;
}

function compareModules(a: string, b: string): number {
  if (a === b) return 0;
  const left = splitModule(a);
  const right = splitModule(b);
  for (const [index, [name, key]] of left.entries()) {
    const other = right[index];
    if (!other) return 1;
    const order = compareText(name, other[0]) || compareKeys(key, other[1]);
    if (order) return order;
  }
  return left.length - right.length || compareText(a, b);
}

type Ordered = AddressParts & Pick<Identity, "deposed">;

/** Root first, then by module, data before managed, type, name and key. A current object precedes its deposed ones. */
export function compareIdentities(a: Ordered, b: Ordered): number {
  return (
    compareModules(a.module, b.module) ||
    compareText(a.mode, b.mode) ||
    compareText(a.type, b.type) ||
    compareText(a.name, b.name) ||
    compareKeys(a.key, b.key) ||
    compareText(a.deposed ?? "", b.deposed ?? "")
  );
}
