/** Compares two masked values. One walk finds the rows and masks whatever stands opposite a secret. */
import type { Layout } from "@/lib/core/providers/layout";
import { toShown } from "@/lib/core/terraform/shown";
import {
  childOf,
  escapeKey,
  isList,
  isMap,
  isPartial,
  isSecret,
  isUnknown,
  type Path,
  type Secret,
  type Shown,
  unescapeKey,
  type Value,
  type ValueMap,
} from "@/lib/core/terraform/value";
import type { Match } from "./align";
import { cursorAtItem, cursorAtKey, type DiffCursor, ROOT } from "./cursor";
import { type Opened, openBoth, type Text, textOf, withTokens } from "./embedded";
import { canonical, identical } from "./equality";
import { labelItems } from "./item-labels";
import { type ListMatch, matchItems } from "./lists";
import type { AttributeChange } from "./model";
import { PathSet } from "./path-set";
import { cosmeticDifference, rowOf } from "./rows";
import { diffText } from "./text";

export interface ValueOptions {
  /** Terraform's `replace_paths`. */
  replacePaths?: readonly Path[];
  /** Says which lists are sets. Without it, every list is taken to have an order. */
  layout?: Layout;
}

export interface Comparison {
  rows: AttributeChange[];
  /** Each side with the other's secrets masked in it too. */
  before: Shown;
  after: Shown;
}

type Side = Value | undefined;
type Sides = readonly [before: Side, after: Side];

/** Strings inside strings are opened this deep, and compared as text below that. */
const MAX_LAYERS = 8;

export function diffValues(before: Side, after: Side, options: ValueOptions = {}): AttributeChange[] {
  const rows: AttributeChange[] = [];
  compare(before, after, { ...ROOT, layout: options.layout }, rows);
  return flagReplacements(rows, options);
}

export function compareValues(before: Value, after: Value, options: ValueOptions = {}): Comparison {
  const rows: AttributeChange[] = [];
  const [old, next] = compare(before, after, { ...ROOT, layout: options.layout }, rows);
  return { rows: flagReplacements(rows, options), before: toShown(old ?? null), after: toShown(next ?? null) };
}

function flagReplacements(rows: AttributeChange[], { replacePaths = [] }: ValueOptions): AttributeChange[] {
  if (replacePaths.length === 0) return rows;
  const forcing = new PathSet(replacePaths);
  for (const row of rows) {
    if (!forcing.overlaps(row.path)) continue;
    row.forcesReplacement = true;
    delete row.noise;
  }
  return rows;
}

function compare(before: Side, after: Side, cursor: DiffCursor, rows: AttributeChange[]): Sides {
  if (identical(before, after)) return [before, after];
  if (isMap(before) && isMap(after)) return compareMaps(before, after, cursor, rows);
  if (isList(before) && isList(after)) return compareLists(before, after, cursor, rows);
  if (isText(before) && isText(after)) return compareTexts(before, after, cursor, rows);
  const secret = isSecret(after) ? after : isSecret(before) ? before : undefined;
  const sides: Sides = secret ? [hide(before, secret), hide(after, secret)] : [before, after];
  if (!secret || canonical(before) !== canonical(after)) rows.push(rowOf(cursor, ...sides));
  return sides;
}

function isText(value: Side): value is Text {
  return typeof value === "string" || isPartial(value);
}

/** Absent, null and unknown give nothing away, and stay apart. */
function hide(value: Side, secret: Secret): Side {
  return value === undefined || value === null || isUnknown(value) || isSecret(value) ? value : secret;
}

function compareMaps(before: ValueMap, after: ValueMap, cursor: DiffCursor, rows: AttributeChange[]): Sides {
  const differing = Object.keys(before).filter(
    (key) => !Object.hasOwn(after, key) || !identical(before[key], after[key]),
  );
  for (const key in after) if (!Object.hasOwn(before, key)) differing.push(key);
  let old: Record<string, Value> | undefined;
  let next: Record<string, Value> | undefined;
  for (const key of differing.map(unescapeKey).sort()) {
    const from = childOf(before, key);
    const to = childOf(after, key);
    const [shownFrom, shownTo] = compare(from, to, cursorAtKey(cursor, key), rows);
    if (shownFrom === from && shownTo === to) continue;
    old ??= { ...before };
    next ??= { ...after };
    if (shownFrom !== undefined) old[escapeKey(key)] = shownFrom;
    if (shownTo !== undefined) next[escapeKey(key)] = shownTo;
  }
  return [old ?? before, next ?? after];
}

function compareLists(
  before: readonly Value[],
  after: readonly Value[],
  cursor: DiffCursor,
  rows: AttributeChange[],
): Sides {
  const { layout } = cursor;
  const match = matchItems(before, after, layout);
  const [old, next] = [[...before], [...after]];
  const labelOf = labelItems(before, after, match);
  const found: { at: number; rows: AttributeChange[] }[] = [];
  const visit = ([from, to]: Match): void => {
    if (identical(before[from], after[to])) return;
    const own: AttributeChange[] = [];
    const inside = { ...cursorAtItem(cursor, from, to, labelOf(from, to)), layout: layout?.item(after[to]) };
    const sides = compare(before[from], after[to], inside, own);
    [old[from], next[to]] = [sides[0] ?? null, sides[1] ?? null];
    found.push({ at: to, rows: own });
  };
  for (const [from, at] of match.removed) {
    found.push({
      at,
      rows: [rowOf(cursorAtItem(cursor, from, from, labelOf(from, undefined)), before[from], undefined)],
    });
  }
  for (const matches of [match.steady, match.shuffled, match.edited]) matches.forEach(visit);
  for (const at of match.added) {
    found.push({ at, rows: [rowOf(cursorAtItem(cursor, at, at, labelOf(undefined, at)), undefined, after[at])] });
  }
  const reordered = reorder(old, match, layout);
  if (reordered) rows.push({ ...rowOf(cursor, old, reordered), only: "order" });
  for (const item of found.sort((a, b) => a.at - b.at)) for (const row of item.rows) rows.push(row);
  const untouched = (items: Value[], original: readonly Value[]): boolean =>
    items.every((item, at) => item === original[at]);
  return [untouched(old, before) ? before : old, untouched(next, after) ? after : next];
}

/**
 * The old list with its unchanged items in their new order, if that differs. The other rows apply on top of it. Where
 * the order is known to count, an item that moves is rearranged even if it is edited too.
 */
function reorder(before: readonly Value[], match: ListMatch, layout: Layout | undefined): Value[] | undefined {
  if (layout?.order === "set") return undefined;
  const moved = layout?.order === "list" ? [...match.shuffled, ...match.edited] : match.shuffled;
  if (moved.length === 0) return undefined;
  const sources = [...match.steady, ...moved].sort((a, b) => a[1] - b[1]).map(([from]) => from);
  const reordered = [...before];
  sources
    .toSorted((a, b) => a - b)
    .forEach((slot, index) => {
      reordered[slot] = before[sources[index] as number] as Value;
    });
  return identical(before, reordered) || canonical(before, layout) === canonical(reordered, layout)
    ? undefined
    : reordered;
}

function compareTexts(before: Text, after: Text, cursor: DiffCursor, rows: AttributeChange[]): Sides {
  const opened = cursor.within.length < MAX_LAYERS ? openBoth(before, after) : undefined;
  if (opened) {
    const count = rows.length;
    const inside = { ...cursor, within: [...cursor.within, ...opened.layers], layout: undefined };
    const sides = compare(opened.before, opened.after, inside, rows);
    if (rows.length > count) return [maskedLike(before, opened, sides, 0), maskedLike(after, opened, sides, 1)];
  }
  const [oldText, newText] = [textOf(before), textOf(after)];
  const text = diffText(oldText, newText);
  const sides: Sides = [rewritten(before, text.before), rewritten(after, text.after)];
  const only = cosmeticDifference(oldText, newText, opened);
  const row = rowOf(cursor, ...sides);
  if (only) row.only = only;
  else if (text.converted) row.lineEndingsToo = true;
  if (oldText !== newText) row.lines = text.lines;
  rows.push(row);
  return sides;
}

function rewritten(original: Text, text: string): Text {
  if (text === textOf(original)) return original;
  return typeof original === "string" ? withTokens(text) : { ...original, text };
}

/** A document cannot be written back as it was, so one that needed more masking is masked whole. */
function maskedLike(original: Text, opened: Opened, sides: Sides, side: 0 | 1): Value {
  const untouched = sides[side] === (side === 0 ? opened.before : opened.after);
  return untouched ? original : { $: "secret", reason: "history", digest: "" };
}
