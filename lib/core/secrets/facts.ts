/** What files teach one another. A fact holds keyed hashes that can find a value, and never the value. */
import { hash } from "node:crypto";
import type { Hasher } from "./model";
import { MIN_SPREAD_LENGTH as WINDOW } from "./values";

/** Each kind, and whether it holds in every app or only in the one that taught it. */
export const factKinds = {
  /** Masked wherever it stands. */
  secret: "everywhere",
  /** A secret as it reads where a part of it was masked earlier. `related` has the secret's own digest. */
  alias: "everywhere",
  /** Too short or plain for `secret`, so masked only as a word of its own. */
  word: "everywhere",
  /** The same, where nothing but Terraform's mark says that it is a password. */
  "marked-word": "app",
  /** A secret of which an earlier release kept only the digest. */
  inherited: "everywhere",
  /** Another state's output. Its copies are masked until an `output` or `exempt` vouches for it. */
  remote: "app",
  /** It looks generated. Its copies are masked until an `id` or `exempt` vouches for it. */
  generated: "app",
  /** In an output that is not sensitive. */
  output: "everywhere",
  /** A resource's id. */
  id: "everywhere",
  /** It stands at a path that a rule exempts. */
  exempt: "app",
} as const;

export type FactKind = keyof typeof factKinds;

/** The provisional kinds, each with those that lift it. */
export const vouchers = { remote: ["output", "exempt"], generated: ["id", "exempt"] } as const;
export type Provisional = keyof typeof vouchers;

/** Where to look: a window with this hash may lie at this offset in a value of this length. */
export interface Locator {
  anchor: number;
  offset: number;
  length: number;
}

export interface Fact {
  kind: FactKind;
  /** `Hasher.text` of the value. */
  digest: string;
  locator?: Locator;
  /** For a secret, the digests of its plain hashes. For what looks generated, its `edgesOf`. */
  related: string[];
}

export const PLAIN_HASHES: Record<number, string> = { 16: "md5", 20: "sha1", 32: "sha256", 64: "sha512" };

export function plainHashesOf(secret: string): string[] {
  return Object.values(PLAIN_HASHES).map((algorithm) => hash(algorithm, secret));
}

/** Each character is shifted out after `WINDOW` steps, so the hash rolls without a subtraction. */
export function roll(state: number, code: number): number {
  return ((state << 4) + Math.imul(code, 0x9e3779b1)) | 0;
}

/** 24 bits: enough to pass over nearly every window, and far too few to give one away. */
export function anchorOf(state: number): number {
  return Math.imul(state, 0x85ebca6b) >>> 8;
}

export function anchorAt(text: string, start: number): number {
  let state = 0;
  for (let at = start; at < Math.min(text.length, start + WINDOW); at++) state = roll(state, text.charCodeAt(at));
  return anchorOf(state);
}

const WINDOWS_TO_TRY = 64;

/** Secrets share starts such as `https://`, so the anchor is the window that looks least like ordinary text. */
function locate(text: string): Locator {
  const last = Math.max(0, text.length - WINDOW);
  let best = { anchor: 0, offset: 0, oddity: -1 };
  for (let offset = last; offset >= 0; offset -= Math.ceil((last + 1) / WINDOWS_TO_TRY)) {
    let oddity = 0;
    for (let at = offset + 1; at < offset + WINDOW; at++)
      if (text.charCodeAt(at) >> 5 !== text.charCodeAt(at - 1) >> 5) oddity++;
    const anchor = anchorAt(text, offset);
    if (oddity > best.oddity || (oddity === best.oddity && anchor < best.anchor)) best = { anchor, offset, oddity };
  }
  return { anchor: best.anchor, offset: best.offset, length: text.length };
}

export function factOf(kind: FactKind, text: string, digest: string, related: string[] = []): Fact {
  if (kind === "output" || kind === "id" || kind === "exempt") return { kind, digest, related };
  const isWord = kind === "word" || kind === "marked-word";
  const locator = isWord ? { anchor: anchorAt(text, 0), offset: 0, length: text.length } : locate(text);
  return { kind, digest, locator, related };
}

const DIGEST_LENGTH = 16;

/** The rolling hash has no key, so a locator is stored under a pad that only the hash key gives. It is its own inverse. */
function padded(bytes: Buffer, { kind, digest }: Pick<Fact, "kind" | "digest">, hasher: Hasher): Buffer {
  const pad = Buffer.from(hasher.structure(`locator ${kind} ${digest}`), "base64url");
  return Buffer.from(bytes.map((byte, at) => byte ^ (pad[at] ?? 0)));
}

/** All of a fact but its kind and digest, as it is stored. */
export function packFinder(fact: Fact, hasher: Hasher): string {
  if (!fact.locator) return "";
  const { anchor, offset, length } = fact.locator;
  const bytes = Buffer.alloc(12);
  for (const [index, field] of [anchor, offset, length].entries()) bytes.writeUInt32BE(field, index * 4);
  return padded(bytes, fact, hasher).toString("base64url") + fact.related.join("");
}

export function unpackFact(row: { kind: FactKind; digest: string; finder: string }, hasher: Hasher): Fact {
  const { kind, digest, finder } = row;
  const [packed, ...related] = finder.match(new RegExp(`.{${DIGEST_LENGTH}}`, "g")) ?? [];
  if (!packed) return { kind, digest, related };
  const bytes = padded(Buffer.from(packed, "base64url"), row, hasher);
  const locator = { anchor: bytes.readUInt32BE(0), offset: bytes.readUInt32BE(4), length: bytes.readUInt32BE(8) };
  return { kind, digest, locator, related };
}
