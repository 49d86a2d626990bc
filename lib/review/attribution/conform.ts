/** Whether a stored value is what a plan promised, allowing for what an apply may legitimately fill in or rewrite. */

import { parseMaskedJson } from "@/lib/core/diff/embedded";
import { canonicalItems, isEmpty } from "@/lib/core/diff/equality";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Layout } from "@/lib/core/providers/layout";
import { digestOf, standIn } from "@/lib/core/secrets/digest";
import type { Hasher } from "@/lib/core/secrets/model";
import {
  entriesOf,
  holdsUnknown,
  isList,
  isMap,
  isPartial,
  isSecret,
  isUnknown,
  mapOf,
  type Secret,
  type Value,
  type ValueMap,
} from "@/lib/core/terraform/value";

type Side = Value | undefined;

/** Keyed hashes, and a way to check the inside of what is masked whole. */
export interface Lens extends Hasher {
  /** Gives nothing where the inside is not known. The value then passes, and the lens notes that it went unchecked. */
  skeletonOf?(secret: Secret): Value | undefined;
}

const ZEROES: Value[] = ["", false, 0, [], {}];

/** Providers turn null into their type's zero value, and an empty value back into null. */
function isZeroRewrite(expected: Side, actual: Side): boolean {
  if (expected === undefined) return actual === undefined || actual === null;
  if (actual === undefined) return expected === null;
  if (expected === null) return isEmpty(actual) || actual === false || actual === 0;
  return actual === null && isEmpty(expected);
}

function documentIn(value: Value): Side {
  if (typeof value === "string") return parseMaskedJson(value);
  return isPartial(value) ? parseMaskedJson(value.text) : undefined;
}

/** By stand-in, since a key that is a secret may be masked on one side only. */
function sameEntries(expected: ValueMap, actual: ValueMap, lens: Lens, layout: Layout | undefined): boolean {
  const keys = Object.keys(expected);
  if (keys.length === Object.keys(actual).length && keys.every((key) => Object.hasOwn(actual, key))) {
    return keys.every((key) => conforms(expected[key], actual[key], lens, layout?.at(key)));
  }
  const byStandIn = (map: ValueMap): Map<string, Value> =>
    new Map(entriesOf(map).map(([key, value]) => [standIn(key, lens), value]));
  const [wanted, found] = [byStandIn(expected), byStandIn(actual)];
  return [...new Set([...wanted.keys(), ...found.keys()])].every((key) =>
    conforms(wanted.get(key), found.get(key), lens, layout?.at(key)),
  );
}

/** For each expected item that has one, the position of an equal stored item. */
function equalItems(expected: readonly Value[], actual: readonly Value[], layout?: Layout): Map<number, number> {
  const texts = canonicalItems(actual, layout);
  const positions = groupBy([...actual.keys()], (item) => texts[item]);
  const pairs = new Map<number, number>();
  for (const [slot, text] of canonicalItems(expected, layout).entries()) {
    const item = positions.get(text)?.pop();
    if (item !== undefined) pairs.set(slot, item);
  }
  return pairs;
}

/** Gives each stored item an expected item of its own. An expected item with unknowns may merge into another. */
function sameMembers(
  expected: readonly Value[],
  actual: readonly Value[],
  lens: Lens,
  layout: Layout | undefined,
): boolean {
  const fits = (wanted: Value, item: Side): boolean => conforms(wanted, item, lens, layout?.item(item));
  // Starting from the equal items spares a large set the comparison of each with each.
  const takenBy = equalItems(expected, actual, layout);
  const placed = new Set(takenBy.values());
  const place = (item: number, tried: Set<number>): boolean =>
    expected.some((candidate, slot) => {
      if (tried.has(slot) || !fits(candidate, actual[item])) return false;
      tried.add(slot);
      const holder = takenBy.get(slot);
      if (holder !== undefined && !place(holder, tried)) return false;
      takenBy.set(slot, item);
      return true;
    });
  if (!actual.every((_, item) => placed.has(item) || place(item, new Set()))) return false;
  return expected.every(
    (left, slot) => takenBy.has(slot) || (holdsUnknown(left) && actual.some((item) => fits(left, item))),
  );
}

function sameItems(
  expected: readonly Value[],
  actual: readonly Value[],
  lens: Lens,
  layout: Layout | undefined,
): boolean {
  const inPlace = (item: Value, at: number): boolean => conforms(item, actual[at], lens, layout?.item(item));
  if (expected.length === actual.length && expected.every(inPlace)) return true;
  if (layout?.order) return layout.order === "set" && sameMembers(expected, actual, lens, layout);
  // No schema says what this is. A set is stored in the order of its members, so filling one in can move it.
  const mayBeFilledIn = (item: Value): boolean =>
    holdsUnknown(item) || (isMap(item) && Object.values(item).includes(null));
  return expected.some(mayBeFilledIn) && sameMembers(expected, actual, lens, layout);
}

export function conforms(expected: Side, actual: Side, lens: Lens, layout?: Layout): boolean {
  if (expected === actual || isUnknown(expected) || isZeroRewrite(expected, actual)) return true;
  if (expected === undefined || actual === undefined) return false;
  // A digest that covers unknowns is no stored value's, so the known parts are compared one by one.
  if (isSecret(expected) && expected.partlyUnknown) {
    const planned = expected.skeleton ?? lens.skeletonOf?.(expected);
    return planned === undefined || conforms(planned, actual, lens, layout);
  }
  if (isSecret(actual) && holdsUnknown(expected)) {
    const stored = lens.skeletonOf?.(actual);
    return stored === undefined || (!isSecret(stored) && conforms(expected, stored, lens, layout));
  }
  if (isMap(expected) && isMap(actual)) return sameEntries(expected, actual, lens, layout);
  if (isList(expected) && isList(actual)) return sameItems(expected, actual, lens, layout);
  if (digestOf(expected, lens) === digestOf(actual, lens)) return true;
  if (isSecret(actual)) return expected === null && ZEROES.some((zero) => digestOf(zero, lens) === actual.digest);
  // Providers store a policy as the service gives it back, with other spacing and key order.
  const [wanted, found] = [documentIn(expected), documentIn(actual)];
  return wanted !== undefined && found !== undefined && digestOf(wanted, lens) === digestOf(found, lens);
}

/** `expected` with the stored value wherever that conforms, so that a diff of the two shows only what does not. */
export function excusing(expected: Value, actual: Side, lens: Lens, layout?: Layout): Value {
  if (conforms(expected, actual, lens, layout)) return actual ?? null;
  if (isList(expected) && isList(actual)) {
    const spare = new Set(actual.keys());
    return expected.map((item, at) => {
      const inner = layout?.item(item);
      // In a true list, an unknown excuses only what stands in its own place.
      const slots = layout?.order === "list" && isUnknown(item) ? [at] : [at, ...spare];
      const twin = slots.find((slot) => spare.has(slot) && conforms(item, actual[slot], lens, inner));
      if (twin === undefined) return excusing(item, actual[at], lens, inner);
      spare.delete(twin);
      return actual[twin] ?? null;
    });
  }
  if (!isMap(expected) || !isMap(actual)) return expected;
  const stored = new Map(entriesOf(actual));
  const nulls = [...stored].filter(([, value]) => value === null);
  const excused = entriesOf(expected)
    .filter(([key, value]) => stored.has(key) || !conforms(value, undefined, lens))
    .map(([key, value]): [string, Value] => [key, excusing(value, stored.get(key), lens, layout?.at(key))]);
  return mapOf([...nulls, ...excused]);
}
