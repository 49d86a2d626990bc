/** Decides which item of an old list is which item of the new one. */
import type { Layout } from "@/lib/core/providers/layout";
import type { Value } from "@/lib/core/terraform/value";
import { align, isGap, type Match, segments } from "./align";
import { canonicalItems } from "./equality";
import { type ItemIdentity, identityOf, isAnotherManifest, portsOf } from "./item-identity";
import { createLikeness } from "./likeness";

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
  /** What names the items, if anything does. */
  identity: ItemIdentity | undefined;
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
  const identity = identityOf(before, after);

  const claim = (candidates: Match[]): Match[] =>
    candidates.filter(([from, to]) => removed.has(from) && added.has(to) && removed.delete(from) && added.delete(to));
  const oldName = (index: number): string | undefined => identity?.(before[index]);
  const newName = (index: number): string | undefined => identity?.(after[index]);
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
      .filter((match) => !renamed(match) && !isAnotherManifest(before[match[0]], after[match[1]])),
  );
  const edited = [...byName, ...byLikeness, ...byPosition];
  const gone = gaps.flatMap((gap) =>
    gap.before.filter((from) => removed.has(from)).map((from): Match => [from, gap.at]),
  );
  return { steady, shuffled, edited, removed: gone, added: [...added], identity };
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
  const likeness = createLikeness();
  const scored: { match: Match; score: number }[] = [];
  for (const from of removed) {
    for (const to of added) {
      const [old, next] = [before[from], after[to]];
      const score = likeness(old, next);
      if (score < (renamed([from, to]) ? 0.75 : 0.5) || isAnotherManifest(old, next)) continue;
      // A network rule is known by its ports before all else.
      const samePorts = portsOf(old) !== undefined && portsOf(old) === portsOf(next);
      scored.push({ match: [from, to], score: score + Number(samePorts) });
    }
  }
  return scored.sort((a, b) => b.score - a.score).map(({ match }) => match);
}
