/** Keyed hashes of values. Masking a part of a value does not change the digest of the whole. */
import { openRaw, type RawInstance, type RawValue } from "@/lib/core/terraform/raw";
import { entriesOf, isBigNumber, isList, isMap, isPartial, isSecret, type Unmasked } from "@/lib/core/terraform/value";
import type { Hasher } from "./model";

const STAND_IN = /^\(sensitive [\da-f]{12}\)$/;

export function isStandIn(key: string): boolean {
  return STAND_IN.test(key);
}

/** What replaces a secret key. It is shown, so it is not the digest that the same text has as a value. */
export function standIn(key: string, hasher: Hasher): string {
  if (isStandIn(key)) return key;
  return `(sensitive ${Buffer.from(hasher.structure(`key ${key}`), "base64url").toString("hex", 0, 6)})`;
}

export function digestOf(value: Unmasked, hasher: Hasher): string {
  if (typeof value === "string") return hasher.text(value);
  if (isSecret(value) || isPartial(value)) return value.digest;
  if (isList(value)) return hasher.structure(`[${value.map((item) => digestOf(item, hasher)).join()}`);
  if (isMap(value)) {
    const entries = entriesOf(value).map(([key, child]) => standIn(key, hasher) + digestOf(child, hasher));
    return hasher.structure(`{${entries.sort().join()}`);
  }
  if (isBigNumber(value)) return hasher.structure(value.digits);
  return hasher.structure(typeof value === "object" && value !== null ? "unknown" : String(value));
}

type Tree = Record<string, unknown>;

/** The same data with its keys in order. Terraform already writes them so, and then nothing is copied. */
function ordered(node: unknown): unknown {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) {
    let copy: unknown[] | undefined;
    for (let at = 0; at < node.length; at++) {
      const item = ordered(node[at]);
      if (item === node[at]) continue;
      copy ??= [...node];
      copy[at] = item;
    }
    return copy ?? node;
  }
  const map = node as Tree;
  let copy: Tree | undefined;
  let previous = "";
  for (const key in map) {
    if (key < previous) return sortedCopy(map);
    previous = key;
  }
  for (const key in map) {
    const child = map[key];
    const sorted = typeof child === "object" ? ordered(child) : child;
    if (sorted === child) continue;
    copy ??= { ...map };
    copy[key] = sorted;
  }
  return copy ?? map;
}

function sortedCopy(map: Tree): Tree {
  const copy: Tree = {};
  for (const key of Object.keys(map).sort()) copy[key] = ordered(map[key]);
  return copy;
}

/** A raw value, ready to be masked. */
export function inKeyOrder(value: RawValue): Unmasked {
  return ordered(openRaw(value)) as Unmasked;
}

/** A keyed hash of any raw data, whatever the order of its keys. */
export function fingerprint(data: unknown, hasher: Hasher): string {
  return hasher.structure(`=${JSON.stringify(ordered(data))}`);
}

function contentOf(instance: RawInstance): unknown[] {
  const { address, deposed, provider, providerAlias, schemaVersion, tainted, flat, dependencies, marks } = instance;
  const facts = [address, deposed, provider, providerAlias, schemaVersion, tainted, flat, dependencies, marks];
  return [facts, instance.identity, instance.attributes];
}

export function instanceId(instance: RawInstance, hasher: Hasher): string {
  return fingerprint(contentOf(instance), hasher);
}

function equal(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let at = 0; at < a.length; at++) if (a[at] !== b[at] && !equal(a[at], b[at])) return false;
    return true;
  }
  if (Array.isArray(b)) return false;
  let surplus = 0;
  for (const key in a) {
    const left = (a as Tree)[key];
    const right = (b as Tree)[key];
    if (left !== right && !equal(left, right)) return false;
    surplus++;
  }
  for (const _key in b) surplus--;
  return surplus === 0;
}

/** Whether two instances would get the same id, without hashing either. */
export function sameInstance(a: RawInstance, b: RawInstance): boolean {
  return a === b || equal(contentOf(a), contentOf(b));
}
