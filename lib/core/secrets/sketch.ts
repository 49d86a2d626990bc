/**
 * A sketch is a Bloom filter of the text that is stored readable. It tells a secret that is learned later where it
 * cannot be, so that it costs no pass over the past. It may say "perhaps" wrongly, and never "no".
 */
import { decodeText } from "@/lib/core/terraform/encoded";
import { parseEmbeddedJson } from "@/lib/core/terraform/exact-json";
import { unescapeKey } from "@/lib/core/terraform/value";
import { type CopyFinder, findCopies, findEscaped } from "./copies";
import { MAX_LAYERS } from "./learner";
import type { Hasher } from "./model";
import { asPlainHash } from "./secret-index";
import type { Span } from "./spans";
import { MIN_SPREAD_LENGTH } from "./values";
import { SHORTEST_WORD, wordsIn } from "./words";

/** A gram is a keyed hash of five characters. With one taken at every fourth, any eight in a row hold a whole one. */
const [GRAM, STRIDE] = [5, 4];
const MOST_GRAMS_OF_A_PROBE = 16;
const HASH_START = 16;
const BITS_SET = 5;
/** At this many bits for each gram, fewer than one in 400 of the grams that are absent seem present. */
export const BITS_PER_GRAM = 14;

/** A text may be in a sketch only if all the grams of one of these are. It nearly spells the secret: never store it. */
export type Probe = number[][];

export class Grams {
  private readonly seed: number;

  constructor(hasher: Hasher) {
    this.seed = Buffer.from(hasher.structure("sketch"), "base64url").readInt32LE(0);
  }

  /** Undefined for what is not text, which is most of what a wrong guess at an encoding gives. */
  private at(text: string, start: number, end: number): number | undefined {
    let state = this.seed;
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at);
      if (code === 0xfffd || code < 9) return undefined;
      state = Math.imul(state ^ code, 0x9e3779b1);
      state ^= state >>> 15;
    }
    return Math.imul(state, 0x85ebca6b) ^ (state >>> 13);
  }

  along(text: string, into: number[] = [], from = 0, step = STRIDE): number[] {
    for (let at = from; at + GRAM <= text.length; at += step) {
      const gram = this.at(text, at, at + GRAM);
      if (gram !== undefined) into.push(gram);
    }
    return into;
  }

  /** For a short word, or a resource's name. */
  whole(text: string): number {
    return this.at(` ${text} `, 0, text.length + 2) ?? 0;
  }

  ofHash(hex: string): number[] {
    return this.along(hex.slice(0, HASH_START));
  }

  probeOf(text: string): Probe {
    if (text.length < MIN_SPREAD_LENGTH) return [[this.whole(text)]];
    const step = STRIDE * Math.ceil(text.length / STRIDE / MOST_GRAMS_OF_A_PROBE);
    return Array.from({ length: STRIDE }, (_, phase) => this.along(text, [], phase, step));
  }
}

/** Stands in for the search for copies, and so meets each text in every form in which that would. */
class Recorder implements CopyFinder {
  readonly searching = true;
  readonly found: number[] = [];
  private readonly seen = new Set<string>();

  constructor(private readonly grams: Grams) {}

  find(text: string): Span[] {
    if (text.length >= MIN_SPREAD_LENGTH) this.grams.along(text, this.found);
    return [];
  }

  isHashOfSecret(text: string): boolean {
    const plain = asPlainHash(text);
    if (plain) this.found.push(...this.grams.ofHash(plain.hex));
    return false;
  }

  record(node: unknown, layer: number): void {
    if (typeof node === "string") this.recordText(node, layer);
    else if (Array.isArray(node)) for (const item of node) this.record(item, layer);
    else if (typeof node !== "object" || node === null) return;
    else if ("$" in node) this.record("text" in node && node.text, layer);
    else for (const [key, child] of Object.entries(node)) this.record([unescapeKey(key), child], layer);
  }

  private recordWords(text: string): Span[] {
    for (const { word } of wordsIn(text)) if (word.length < MIN_SPREAD_LENGTH) this.found.push(this.grams.whole(word));
    return [];
  }

  private recordText(text: string, layer: number): void {
    if (text.length < SHORTEST_WORD || layer > MAX_LAYERS || this.seen.has(text)) return;
    this.seen.add(text);
    findEscaped(text, (plain) => this.recordWords(plain));
    if (text.length < MIN_SPREAD_LENGTH) return;
    const within = (inner: unknown): boolean => {
      this.record(inner, layer + 1);
      return false;
    };
    within(decodeText(text)?.text);
    // Without escapes, a document's strings are all in its text as they are.
    if (text.includes("\\")) within(parseEmbeddedJson(text));
    findCopies(text, this, within);
  }
}

/** The distinct grams of masked values, and of the names of the resources that they belong to. */
export function gramsOf(values: Iterable<unknown>, resources: Iterable<string>, hasher: Hasher): Int32Array {
  const grams = new Grams(hasher);
  const recorder = new Recorder(grams);
  for (const value of values) recorder.record(value, 0);
  for (const name of resources) recorder.found.push(grams.whole(name));
  return Int32Array.from(recorder.found)
    .sort()
    .filter((gram, at, sorted) => at === 0 || gram !== sorted[at - 1]);
}

/** Its length is a power of two. */
export type Sketch = Uint8Array;

export function emptySketch(grams: number): Sketch {
  return new Uint8Array(2 ** Math.ceil(Math.log2(Math.max(1, (grams * BITS_PER_GRAM) / 8))));
}

function bitOf(sketch: Sketch, gram: number, turn: number): number {
  return (gram + turn * ((Math.imul(gram, 0xc2b2ae35) >>> 7) | 1)) & (sketch.length * 8 - 1);
}

export function holdsGram(sketch: Sketch, gram: number): boolean {
  for (let turn = 0; turn < BITS_SET; turn++) {
    const bit = bitOf(sketch, gram, turn);
    if (!((sketch[bit >>> 3] ?? 0) & (1 << (bit & 7)))) return false;
  }
  return true;
}

export function addGrams(sketch: Sketch, grams: Int32Array): Sketch {
  for (const gram of grams) {
    for (let turn = 0; turn < BITS_SET; turn++) {
      const bit = bitOf(sketch, gram, turn);
      sketch[bit >>> 3] = (sketch[bit >>> 3] ?? 0) | (1 << (bit & 7));
    }
  }
  return sketch;
}

/** Gives a test for any of these. A first sync puts thousands to each sketch, so most must fail at one bit. */
export function anyOf(probes: readonly Probe[]): (sketch: Sketch) => boolean {
  const ways = probes.flat();
  if (ways.some((grams) => grams.length === 0)) return () => true;
  const [firsts, lasts] = [
    Int32Array.from(ways, (grams) => grams[0] ?? 0),
    Int32Array.from(ways, (grams) => grams.at(-1) ?? 0),
  ];
  return (sketch) => {
    const mask = sketch.length * 8 - 1;
    for (let at = 0; at < ways.length; at++) {
      const first = (firsts[at] ?? 0) & mask;
      const last = (lasts[at] ?? 0) & mask;
      const both = ((sketch[first >>> 3] ?? 0) >> (first & 7)) & ((sketch[last >>> 3] ?? 0) >> (last & 7)) & 1;
      if (both && ways[at]?.every((gram) => holdsGram(sketch, gram))) return true;
    }
    return false;
  };
}

export function mayHold(sketch: Sketch, probe: Probe): boolean {
  return anyOf([probe])(sketch);
}
