import { diffArrays } from "diff";

/** A position on the old side and one on the new. */
export type Match = readonly [before: number, after: number];

/** The unmatched positions between two matches. */
export interface Gap {
  before: number[];
  after: number[];
  /** Where it starts on the new side. */
  at: number;
}

/** Alignment costs up to the length times the edits. Bounding work, not time, gives every machine the same answer. */
const MAX_STEPS = 20_000_000;
const MAX_EDITS = 1500;

/** Equal items in order: as many as possible within the bound, and past it still a correct, shorter list. */
export function align(before: readonly string[], after: readonly string[], maxEdits: number = MAX_EDITS): Match[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const matches: Match[] = [];
  for (let index = 0; index < head; index++) matches.push([index, index]);
  const middle = alignShared(
    before.slice(head, before.length - tail),
    after.slice(head, after.length - tail),
    maxEdits,
  );
  for (const [from, to] of middle) matches.push([from + head, to + head]);
  for (let back = tail; back > 0; back--) matches.push([before.length - back, after.length - back]);
  return matches;
}

/** An item that only one side has can never match, so it is kept out of the edit budget. */
function alignShared(before: string[], after: string[], maxEdits: number): Match[] {
  const from = positionsIn(before, new Set(after));
  const to = positionsIn(after, new Set(before));
  if (from.length === 0) return [];
  const runs = diffArrays(
    from.map((index) => before[index]),
    to.map((index) => after[index]),
    { maxEditLength: Math.min(maxEdits, Math.ceil(MAX_STEPS / (from.length + to.length))) },
  );
  const matches: Match[] = [];
  let [old, next] = [0, 0];
  for (const run of runs ?? []) {
    for (let step = 0; step < run.count; step++) {
      if (run.added) next++;
      else if (run.removed) old++;
      else matches.push([from[old++] as number, to[next++] as number]);
    }
  }
  return matches;
}

function positionsIn(items: string[], wanted: Set<string>): number[] {
  const positions: number[] = [];
  items.forEach((item, index) => {
    if (wanted.has(item)) positions.push(index);
  });
  return positions;
}

/** Walks both sides in order: each gap that is not empty, and each match. */
export function* segments(
  matches: readonly Match[],
  beforeLength: number,
  afterLength: number,
): Generator<Gap | Match> {
  let [old, next] = [0, 0];
  for (let index = 0; index <= matches.length; index++) {
    const match = matches[index];
    const [from, to] = match ?? [beforeLength, afterLength];
    if (old < from || next < to) yield { before: range(old, from), after: range(next, to), at: next };
    if (match) yield match;
    [old, next] = [from + 1, to + 1];
  }
}

export function isGap(segment: Gap | Match): segment is Gap {
  return "before" in segment;
}

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index);
}
