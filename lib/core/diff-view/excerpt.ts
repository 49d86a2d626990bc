/** A large value, a piece at a time. Safe to import in a browser. */
import { entriesOf, isList, isMap, isPartial, mapOf, type Path, type Shown } from "@/lib/core/terraform/value";
import { prettyJson } from "./text";
import { weightOf } from "./weight";

/** A text, list or map of which only a part is given. */
export interface Cut {
  /** Of the whole, in characters or items. */
  length: number;
  /** The text is JSON, and was indented before it was cut. */
  isJson?: true;
}

/** By `cutKey`. */
export type Cuts = Record<string, Cut>;

export interface Excerpt {
  value: Shown;
  cuts: Cuts;
}

export type Step = Path[number];

/** In characters of text. It keeps a page under 1 MB, which holds each value twice and some of it escaped. */
const ROOM = 80_000;
/** What a row costs a page beyond its text, in the same measure. */
const ROW = 120;
const FIRST_ITEMS = 100;
const NEXT_ITEMS = 300;
const SHORTEST_START = 200;
const LONGEST_START = 10_000;
const SHORTEST_PIECE = 50_000;
const LONGEST_PIECE = 500_000;

export function cutKey(path: Path): string {
  return JSON.stringify(path.map(String));
}

/** The items of a list or map. `from` is the position of the first, in a list that is a later piece. */
export function childrenOf(value: Shown, from = 0): [step: Step, value: Shown][] {
  if (isList(value)) return value.map((item, position) => [from + position, item]);
  return isMap(value) ? entriesOf(value) : [];
}

function fits(value: Shown, room: number): boolean {
  return weightOf(value, room, ROW) <= room;
}

class Cutter {
  readonly cuts: Cuts = {};

  text(value: Shown, whole: string, path: Path, from: number, length: number): Shown {
    const json = prettyJson(whole);
    const text = json ?? whole;
    if (from === 0 && text.length <= length) return value;
    this.cuts[cutKey(path)] = { length: text.length, ...(json && { isJson: true }) };
    const piece = text.slice(from, from + length);
    return isPartial(value) ? { ...value, text: piece } : piece;
  }

  /** Small items are given whole, and the large ones share what room is left. */
  items(value: Shown, path: Path, from: number, most: number, room: number): Shown {
    const count = Math.min(most, Math.floor(room / (2 * ROW)));
    const all = isList(value) ? value : childrenOf(value);
    const page = isList(value)
      ? childrenOf(value.slice(from, from + count), from)
      : childrenOf(value).slice(from, from + count);
    if (page.length < all.length) this.cuts[cutKey(path)] = { length: all.length };
    const even = room / page.length;
    const weights = page.map(([, item]) => weightOf(item, even, ROW));
    const small = weights.filter((weight) => weight <= even);
    const share = (room - small.reduce((sum, weight) => sum + weight, 0)) / (page.length - small.length);
    const kept = page.map(([step, item], at): [string, Shown] => [
      String(step),
      (weights[at] ?? 0) <= even ? item : this.start(item, [...path, step], share),
    ]);
    return isList(value) ? kept.map(([, item]) => item) : mapOf(kept);
  }

  start(value: Shown, path: Path, room: number): Shown {
    if (fits(value, room)) return value;
    const text = isPartial(value) ? value.text : value;
    if (typeof text === "string")
      return this.text(value, text, path, 0, Math.floor(Math.min(LONGEST_START, Math.max(SHORTEST_START, room - ROW))));
    return isList(value) || isMap(value) ? this.items(value, path, 0, FIRST_ITEMS, room - ROW) : value;
  }
}

/** The start of the value that stands at `path`, or the piece of it that begins at a character or item. */
export function excerptOf(value: Shown, path: Path = [], from?: number): Excerpt {
  const cutter = new Cutter();
  const { cuts } = cutter;
  const text = isPartial(value) ? value.text : value;
  if (from !== undefined && typeof text === "string") {
    const length = Math.min(LONGEST_PIECE, Math.max(SHORTEST_PIECE, from));
    return { value: cutter.text(value, text, path, from, length), cuts };
  }
  const isPaged = (isList(value) || isMap(value)) && (from !== undefined || !fits(value, ROOM));
  return {
    value: isPaged ? cutter.items(value, path, from ?? 0, NEXT_ITEMS, ROOM) : cutter.start(value, path, ROOM),
    cuts,
  };
}
