/** How alike two list items are, from 0 to 1. */
import { decodeDataUrl, decodeText } from "@/lib/core/terraform/encoded";
import { isList, isMap, isPartial, isUnknown, type Value, type ValueMap } from "@/lib/core/terraform/value";
import { canonical, identical, isEmpty } from "./equality";

type Likeness = (a: Value | undefined, b: Value | undefined) => number;

/** A line shorter than this is a name or an id, and two of those are no more alike for sharing a part. */
const SHORTEST_DOCUMENT = 40;
const FEWEST_WORDS = 4;

/** What a document or a list is made of: its lines, its words if it has one line, or its items. */
function piecesOf(value: Value): Set<string> {
  if (isList(value)) return new Set(value.map((item) => canonical(item)));
  const given = isPartial(value) ? value.text : value;
  if (typeof given !== "string") return new Set();
  const text = (decodeText(given) ?? decodeDataUrl(given))?.text ?? given;
  if (text.trim().includes("\n")) return new Set(text.split("\n").flatMap((line) => line.trim() || []));
  const words = text.length < SHORTEST_DOCUMENT ? [] : text.split(/[\s,{}[\]]+/).filter(Boolean);
  return new Set(words.length < FEWEST_WORDS ? [] : words);
}

/** For the items of one list: each is taken apart once, however many others it is held against. */
export function createLikeness(): Likeness {
  const known = new Map<Value, Set<string>>();
  const pieces = (value: Value): Set<string> => {
    const found = known.get(value) ?? piecesOf(value);
    known.set(value, found);
    return found;
  };

  /** The share of fields that agree. Empty and unknown fields say nothing either way. */
  function ofMaps(a: ValueMap, b: ValueMap): number {
    let [agreeing, compared] = [0, 0];
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
      const [old, next] = [Object.hasOwn(a, key) ? a[key] : undefined, Object.hasOwn(b, key) ? b[key] : undefined];
      if ((isEmpty(old) && isEmpty(next)) || isUnknown(next)) continue;
      compared++;
      agreeing += identical(old, next) ? 1 : likeness(old, next);
    }
    return compared === 0 ? 0 : agreeing / compared;
  }

  function likeness(a: Value | undefined, b: Value | undefined): number {
    if (a === undefined || b === undefined || isList(a) !== isList(b)) return 0;
    if (isMap(a) && isMap(b)) return ofMaps(a, b);
    if (isList(a) && isList(b) && a.length === 1 && b.length === 1) return likeness(a[0], b[0]);
    const [old, next] = [pieces(a), pieces(b)];
    let shared = 0;
    for (const piece of old) if (next.has(piece)) shared++;
    return shared === 0 ? 0 : (2 * shared) / (old.size + next.size);
  }

  return likeness;
}
