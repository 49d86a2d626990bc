/**
 * Attribute values after masking. They are plain JSON, so they pass unchanged through workers, the database and
 * React. Special nodes carry the key "$"; user keys are escaped so that they can never be mistaken for one.
 */

export type Path = readonly (string | number)[];

/** A number that a double cannot hold, with the digits of the file. */
export interface BigNumber {
  readonly $: "number";
  readonly digits: string;
}

/** Known only after apply. */
export interface Unknown {
  readonly $: "unknown";
  readonly sensitive?: true;
}

export const secretReasons = {
  marked: "Terraform marks it sensitive",
  history: "Terraform marks it sensitive in another version",
  name: "its name suggests a secret",
  type: "this attribute of this resource type holds a secret",
  shape: "it looks like a key or credential",
  generated: "it looks generated",
  copy: "it is a copy of a masked value",
  digest: "it is a digest of a secret",
  remote: "it is another state's output, not yet known to be harmless",
  config: "a masking rule covers it",
} as const;

export type SecretReason = keyof typeof secretReasons;

/** A wholly masked value. Equal digests mean equal raw values. */
export interface Secret {
  readonly $: "secret";
  readonly reason: SecretReason;
  readonly digest: string;
  /** A list or map with unknowns inside. Its digest tells two plans apart, but is not that of the applied value. */
  readonly partlyUnknown?: true;
  /** Of one that is partly unknown: its shape, with keyed hashes of the known parts. Earlier releases stored none. */
  readonly skeleton?: Value;
}

/** A string of which only parts are masked. */
export interface PartlySecret {
  readonly $: "partial";
  /** The string, decoded if `encoding` is set, with a `secretToken` for each masked part. JSON and YAML still parse. */
  readonly text: string;
  readonly encoding?: "base64" | "gzip+base64";
  /** Of the whole raw string. */
  readonly digest: string;
}

/** Keys are escaped: build with `mapOf`, read with `entriesOf` and `childOf`. */
export interface MapOf<T> {
  readonly [escapedKey: string]: T;
}

export type Scalar = null | boolean | number | string | BigNumber;

export interface ValueMap extends MapOf<Value> {}

/** Masked, with keyed hashes. Stays on the server. */
export type Value = Scalar | Unknown | Secret | PartlySecret | readonly Value[] | ValueMap;

export interface ShownSecret {
  readonly $: "secret";
  readonly reason: SecretReason;
  readonly digest?: never;
}

export interface ShownPartial {
  readonly $: "partial";
  /** Each masked part reads `HIDDEN_TEXT`. */
  readonly text: string;
  readonly reasons: readonly SecretReason[];
  readonly encoding?: PartlySecret["encoding"];
  readonly digest?: never;
}

export interface ShownMap extends MapOf<Shown> {}

/** Masked, without keyed hashes. The only form that may reach a browser, the API or a terminal. */
export type Shown = Scalar | Unknown | ShownSecret | ShownPartial | readonly Shown[] | ShownMap;

/** Never exists. As a member of `Unmasked`, it keeps that type, its lists and its maps from passing as masked. */
interface InClear {
  readonly $: "unmasked";
}

export interface UnmaskedMap extends MapOf<Unmasked> {}

/**
 * May hold secrets in clear: what the parser gives, and what readers and masking work on. Only `Masker` turns it into
 * a `Value`. A `Value` passes as one, so that stored data can be masked again.
 */
export type Unmasked = Scalar | Unknown | Secret | PartlySecret | InClear | readonly Unmasked[] | UnmaskedMap;

export const HIDDEN_TEXT = "(sensitive)";
export const UNKNOWN_TEXT = "(known after apply)";

type Node = Unmasked | Shown | undefined;

function tagOf(node: Node): unknown {
  return typeof node === "object" && node !== null && "$" in node ? node.$ : undefined;
}

export function isBigNumber(node: Node): node is BigNumber {
  return tagOf(node) === "number";
}

export function isUnknown(node: Node): node is Unknown {
  return tagOf(node) === "unknown";
}

export function isSecret<T extends Node>(node: T): node is Extract<T, { $: "secret" }> {
  return tagOf(node) === "secret";
}

export function isPartial<T extends Node>(node: T): node is Extract<T, { $: "partial" }> {
  return tagOf(node) === "partial";
}

export function isList<T extends Node>(node: T): node is Extract<T, readonly unknown[]> {
  return Array.isArray(node);
}

export function isMap(node: Value | undefined): node is ValueMap;
export function isMap(node: Shown | undefined): node is ShownMap;
export function isMap(node: Unmasked | undefined): node is UnmaskedMap;
export function isMap(node: Node): boolean {
  return typeof node === "object" && node !== null && !Array.isArray(node) && !("$" in node);
}

const DOLLAR = 36;

export function needsEscape(key: string): boolean {
  return key.charCodeAt(0) === DOLLAR || key === "__proto__";
}

export function escapeKey(key: string): string {
  return needsEscape(key) ? `$${key}` : key;
}

export function unescapeKey(key: string): string {
  return key.charCodeAt(0) === DOLLAR ? key.slice(1) : key;
}

export function mapOf<T>(entries: Iterable<readonly [string, T]>): MapOf<T> {
  const map: Record<string, T> = {};
  for (const [key, value] of entries) map[escapeKey(key)] = value;
  return map;
}

export function entriesOf<T>(map: MapOf<T>): [string, T][] {
  return Object.entries(map).map(([key, value]) => [unescapeKey(key), value]);
}

export function childOf<T>(map: MapOf<T>, key: string): T | undefined {
  const escaped = escapeKey(key);
  return Object.hasOwn(map, escaped) ? map[escaped] : undefined;
}

export function holdsUnknown(node: Unmasked | undefined): boolean {
  if (isList(node)) return node.some(holdsUnknown);
  if (isMap(node)) return Object.values(node).some(holdsUnknown);
  return isUnknown(node) || (isSecret(node) && node.partlyUnknown === true);
}

/** The node at a path, without entering strings. */
export function valueAt(root: Value | undefined, path: Path): Value | undefined;
export function valueAt(root: Unmasked | undefined, path: Path): Unmasked | undefined;
export function valueAt(root: Unmasked | undefined, path: Path): Unmasked | undefined {
  let node = root;
  for (const step of path) {
    if (isList(node)) node = node[Number(step)];
    else if (isMap(node)) node = childOf(node, String(step));
    else return undefined;
  }
  return node;
}

/** Stands for a masked part inside `PartlySecret.text`. It needs no quoting in JSON strings or YAML scalars. */
export function secretToken(reason: SecretReason, digest: string): string {
  return `⟦${reason}.${digest}⟧`;
}

/** Matches each `secretToken`, capturing its reason and digest. */
export const SECRET_TOKENS = new RegExp(`⟦(${Object.keys(secretReasons).join("|")})\\.([\\w-]{16})⟧`, "g");
