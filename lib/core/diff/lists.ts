/** Decides which item of an old list is which item of the new one. */
import type { Layout } from "@/lib/core/providers/layout";
import { childOf, isMap, isUnknown, type Value } from "@/lib/core/terraform/value";
import { align, isGap, type Match, segments } from "./align";
import { canonicalItems, identical, isEmpty } from "./equality";

/** Fields that name a list item, the most telling first. */
const IDENTITY_FIELDS = [
  ...["Sid", "name", "Name", "key", "Key", "id", "Id", "device_name", "rule_no", "rule_number", "path_pattern"],
  ...["origin_id", "attribute_name", "containerPort", "container_port", "mountPath", "mount_path", "path", "host"],
  ...["cidr_block", "priority", "port", "description"],
];

/** Finding the most alike items compares each leftover with each other one. */
const MAX_COMPARISONS = 10_000;

export interface ListMatch {
  /** Equal items that kept their order. */
  steady: Match[];
  /** Equal items that left that order. */
  shuffled: Match[];
  /** The same item with different content. */
  edited: Match[];
  /** Each with the new position that it would have stood before. */
  removed: Match[];
  added: number[];
  /** The field that names the items, if they have one. */
  identity: string | undefined;
}

export function matchItems(before: readonly Value[], after: readonly Value[], layout?: Layout): ListMatch {
  // Most nested blocks are lists of one, and such a block is the same block whatever changed in it.
  if (before.length === 1 && after.length === 1) {
    return { steady: [], shuffled: [], edited: [[0, 0]], removed: [], added: [], identity: undefined };
  }
  const [oldTexts, newTexts] = [canonicalItems(before, layout), canonicalItems(after, layout)];
  const steady = align(oldTexts, newTexts);
  const gaps = [...segments(steady, before.length, after.length)].filter(isGap);
  const removed = new Set(gaps.flatMap((gap) => gap.before));
  const added = new Set(gaps.flatMap((gap) => gap.after));
  const identity = identityField(before, after);

  const claim = (candidates: Match[]): Match[] =>
    candidates.filter(([from, to]) => removed.has(from) && added.has(to) && removed.delete(from) && added.delete(to));
  const oldName = (index: number): string | undefined => itemName(before[index], identity);
  const newName = (index: number): string | undefined => itemName(after[index], identity);
  const renamed = ([from, to]: Match): boolean =>
    oldName(from) !== undefined && newName(to) !== undefined && oldName(from) !== newName(to);
  const inPlace = (from: number[], to: number[]): Match[] =>
    from.length === to.length ? from.map((index, offset) => [index, to[offset] as number]) : [];

  const shuffled = claim(
    matchByKey(
      removed,
      added,
      (index) => oldTexts[index],
      (index) => newTexts[index],
    ),
  );
  const byName = claim(matchByKey(removed, added, oldName, newName));
  const byLikeness = claim(mostAlike(before, after, removed, added, renamed));
  const byPosition = claim(
    gaps
      .flatMap((gap) =>
        inPlace(
          gap.before.filter((index) => removed.has(index)),
          gap.after.filter((index) => added.has(index)),
        ),
      )
      .filter((match) => !renamed(match)),
  );
  const edited = [...byName, ...byLikeness, ...byPosition];
  const gone = gaps.flatMap((gap) =>
    gap.before.filter((from) => removed.has(from)).map((from): Match => [from, gap.at]),
  );
  return { steady, shuffled, edited, removed: gone, added: [...added], identity };
}

export function itemName(item: Value | undefined, field: string | undefined): string | undefined {
  const name = field !== undefined && isMap(item) ? childOf(item, field) : undefined;
  return (typeof name === "string" && name !== "") || typeof name === "number" ? String(name) : undefined;
}

/** The first field that at least half of the items have, and that no two items of one side share. */
function identityField(before: readonly Value[], after: readonly Value[]): string | undefined {
  if (!before.some(isMap) && !after.some(isMap)) return undefined;
  return IDENTITY_FIELDS.find((field) =>
    [before, after].every((items) => {
      const names = items.flatMap((item) => itemName(item, field) ?? []);
      return names.length * 2 >= items.length && new Set(names).size === names.length;
    }),
  );
}

type KeyOf = (index: number) => string | undefined;

function matchByKey(removed: Set<number>, added: Set<number>, oldKey: KeyOf, newKey: KeyOf): Match[] {
  const waiting = new Map<string | undefined, number[]>();
  for (const from of [...removed].reverse()) {
    const key = oldKey(from);
    if (key !== undefined && !waiting.get(key)?.push(from)) waiting.set(key, [from]);
  }
  return [...added].flatMap((to): Match[] => {
    const from = waiting.get(newKey(to))?.pop();
    return from === undefined ? [] : [[from, to]];
  });
}

/** Candidate pairs, the most alike first. Items with different names must agree on nearly everything else. */
function mostAlike(
  before: readonly Value[],
  after: readonly Value[],
  removed: Set<number>,
  added: Set<number>,
  renamed: (match: Match) => boolean,
): Match[] {
  if (removed.size * added.size > MAX_COMPARISONS) return [];
  const scored: { match: Match; score: number }[] = [];
  for (const from of removed) {
    for (const to of added) {
      const score = likeness(before[from], after[to]);
      if (score >= (renamed([from, to]) ? 0.75 : 0.5)) scored.push({ match: [from, to], score });
    }
  }
  return scored.sort((a, b) => b.score - a.score).map(({ match }) => match);
}

/** The share of fields that agree. Empty and unknown fields say nothing either way. */
function likeness(a: Value | undefined, b: Value | undefined): number {
  if (!isMap(a) || !isMap(b)) return 0;
  let [agreeing, compared] = [0, 0];
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    const [old, next] = [Object.hasOwn(a, key) ? a[key] : undefined, Object.hasOwn(b, key) ? b[key] : undefined];
    if ((isEmpty(old) && isEmpty(next)) || isUnknown(next)) continue;
    compared++;
    agreeing += identical(old, next) ? 1 : likeness(old, next);
  }
  return compared === 0 ? 0 : agreeing / compared;
}
