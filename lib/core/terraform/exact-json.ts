/** JSON parsing that keeps every digit. Results use the encoding of values: `BigNumber` nodes and escaped keys. */
import type { Proof, Refuses } from "@/lib/core/types/proof";
import { CHARACTERS_PER_VALUE, FREE_VALUES, MAX_DEPTH, MAX_EMBEDDED_DEPTH } from "./limits";
import { badFile, isUnreadable, UnreadableError } from "./unreadable";
import { needsEscape, type Shown, type Unmasked, type Value } from "./value";

const QUOTE = 34;
const BACKSLASH = 92;
const NUMBER = /^-?(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

// Every number that a double cannot hold matches one of these. A class written out many times is searched faster.
const LONG_NUMBER = new RegExp(`${"[\\d.]".repeat(16)}(?:[\\s,\\]}]|$)`);
const EXPONENT = /\d[eE][+-]?\d+(?:[\s,\]}]|$)/;
/** A longer text is scanned first, since its nesting alone could exhaust the parser's memory. */
const MAX_UNSCANNED = 1 << 20;

type Edit = [start: number, end: number, replacement: string];

/** Roughly what `JSON.parse` allocates for an object or array, and for a key or value besides its text. */
const CONTAINER_BYTES = 64;
const ITEM_BYTES = 24;

let heapBytes = Number.POSITIVE_INFINITY;

/** `JSON.parse` cannot be interrupted, so a thread that outgrows its heap inside it ends the whole process. */
export function limitParsing(megabytes: number): void {
  heapBytes = megabytes * 2 ** 20;
}

/** The index of the quote that closes the string opened at `start`, or -1. */
export function closingQuote(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return -1;
}

function decimalValue(literal: string): string | undefined {
  const [, whole, fraction = "", exponent = "0"] = NUMBER.exec(literal) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole + fraction).replace(/^0+/, "");
  let length = digits.length;
  while (digits[length - 1] === "0") length--;
  return length ? `${digits.slice(0, length)}e${Number(exponent) - fraction.length + digits.length}` : "0";
}

function needsDigits(literal: string): boolean {
  const exact = decimalValue(literal);
  const double = Number(literal);
  return exact !== undefined && (Math.abs(double) > Number.MAX_SAFE_INTEGER || exact !== decimalValue(String(double)));
}

function keyEdit(text: string, start: number, end: number): Edit | undefined {
  let next = end + 1;
  while (text.charCodeAt(next) <= 32) next++;
  if (text[next] !== ":") return undefined;
  const key: string = JSON.parse(text.slice(start, end + 1));
  return needsEscape(key) ? [start + 1, start + 1, "$"] : undefined;
}

/** Real files take about 20 characters for each value. */
export function mostValuesIn(text: string, free: number = FREE_VALUES): number {
  return free + text.length / CHARACTERS_PER_VALUE;
}

export function tooManyValues(): UnreadableError {
  const limit = `${FREE_VALUES.toLocaleString("en")}, and one more for every ${CHARACTERS_PER_VALUE} characters`;
  return new UnreadableError(
    "too-large",
    `The file holds too many values for its length. The limit is ${limit}. Look for a very long list of tiny items, such as {} or 0.`,
  );
}

/** Whether JSON text, sound or not, has more values than its length allows. */
export function isCrowded(text: string): boolean {
  let left = mostValuesIn(text);
  // Each value takes a character, and a comma or bracket.
  if (text.length <= 2 * left) return false;
  for (let at = 0; at >= 0 && at < text.length && left >= 0; ) {
    const code = text.charCodeAt(at);
    if (startsValue(text, at, code)) left--;
    at = code === QUOTE ? closingQuote(text, at) + 1 || -1 : at + 1;
  }
  return left < 0;
}

/** A comma, or a bracket that is not closed at once. */
function startsValue(text: string, at: number, code: number): boolean {
  return code === 44 || ((code === 123 || code === 91) && text.charCodeAt(at + 1) !== code + 2);
}

/** One pass outside strings: checks depth, completeness and the number of values, and lists what `JSON.parse` would get wrong. */
function scan(text: string, maxDepth: number, mostValues: number): Edit[] {
  const edits: Edit[] = [];
  const length = text.length;
  let depth = 0;
  let needed = 2 * length;
  let left = mostValues;
  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) continue;
    if (code === QUOTE) {
      const end = closingQuote(text, at);
      if (end < 0) throw truncated();
      const first = text.charCodeAt(at + 1);
      // Only a key that starts with `$`, `_` or an escape can need escaping.
      if (first === 36 || first === 95 || first === BACKSLASH) {
        const edit = keyEdit(text, at, end);
        if (edit) edits.push(edit);
      }
      at = end;
    } else if (code === 44) {
      needed += ITEM_BYTES;
      if (--left < 0) throw tooManyValues();
    } else if (code === 123 || code === 91) {
      needed += CONTAINER_BYTES;
      if (startsValue(text, at, code) && --left < 0) throw tooManyValues();
      if (++depth > maxDepth) {
        throw new UnreadableError(
          "too-deep",
          `The file is nested more than ${maxDepth} levels deep, which is the limit.`,
        );
      }
    } else if (code === 125 || code === 93) {
      depth--;
    } else if (code === 45 || (code >= 48 && code <= 57)) {
      let end = at + 1;
      let exponent = false;
      for (; end < length; end++) {
        const next = text.charCodeAt(end);
        if (next === 101 || next === 69) exponent = true;
        else if (!((next >= 48 && next <= 57) || next === 46 || next === 45 || next === 43)) break;
      }
      if ((exponent || end - at > 15) && needsDigits(text.slice(at, end))) {
        edits.push([at, end, `{"$":"number","digits":"${text.slice(at, end)}"}`]);
      }
      at = end - 1;
    }
  }
  if (depth > 0) throw truncated();
  if (needed > heapBytes * 0.75) {
    const advice = "Raise STATEHOUSE_WORKER_MEMORY_MB and restart.";
    throw new UnreadableError(
      "out-of-memory",
      `This file needs more than a worker's ${heapBytes / 2 ** 20} MB of memory. ${advice}`,
    );
  }
  return edits;
}

export function truncated(): UnreadableError {
  return badFile("truncated", "The file is truncated: it ends in the middle of its JSON.");
}

function splice(text: string, edits: Edit[]): string {
  if (edits.length === 0) return text;
  const parts: string[] = [];
  let done = 0;
  for (const [start, end, replacement] of edits) {
    parts.push(text.slice(done, start), replacement);
    done = end;
  }
  parts.push(text.slice(done));
  return parts.join("");
}

/** How many values lie inside. Infinite if they are too deep, or a key needs escaping. */
function countOrdinary(node: unknown, depth: number): number {
  if (typeof node !== "object" || node === null) return 0;
  if (depth === 0) return Number.POSITIVE_INFINITY;
  let count = 0;
  if (Array.isArray(node)) for (let at = 0; at < node.length; at++) count += 1 + countOrdinary(node[at], depth - 1);
  else {
    for (const key in node) {
      if (needsEscape(key)) return Number.POSITIVE_INFINITY;
      count += 1 + countOrdinary((node as Record<string, unknown>)[key], depth - 1);
    }
  }
  return count;
}

/** Undefined unless `JSON.parse` alone gets the text right, as it nearly always does. */
function parseOrdinary(text: string, maxDepth: number, mostValues: number): Unmasked | undefined {
  if (text.length > MAX_UNSCANNED || LONG_NUMBER.test(text) || EXPONENT.test(text)) return undefined;
  try {
    const value: Unmasked = JSON.parse(text);
    return countOrdinary(value, maxDepth) < mostValues ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Throws `UnreadableError`. */
export function parseExactJson(
  text: string,
  maxDepth: number = MAX_DEPTH,
  mostValues: number = mostValuesIn(text),
): Unmasked {
  try {
    return parseOrdinary(text, maxDepth, mostValues) ?? JSON.parse(splice(text, scan(text, maxDepth, mostValues)));
  } catch (error) {
    if (isUnreadable(error)) throw error;
    // The parser's own message quotes the input.
    throw new UnreadableError("not-json", "The file is not valid JSON.");
  }
}

/** The object or array that a string holds as JSON. Undefined if it holds none, or is too deep. */
export function parseEmbeddedJson(text: string): Unmasked | undefined {
  if (!/^\s*(?:\{\s*["}]|\[\s*[[\]{"\dtfn-])/.test(text)) return undefined;
  try {
    // However many values it has, masking must see the name beside each.
    return parseExactJson(text, MAX_EMBEDDED_DEPTH, Number.POSITIVE_INFINITY);
  } catch {
    return undefined;
  }
}

export type ParsedIsNotMasked = Proof<
  [
    Refuses<Value | Shown, ReturnType<typeof parseExactJson>>,
    Refuses<Value | Shown | undefined, ReturnType<typeof parseEmbeddedJson>>,
  ]
>;
