/** Two states, read for comparing: what they share is read once, and is never all in memory. */
import { decodeBytes } from "./bytes";
import { objectName, type RawInstance, type RawState } from "./raw";
import { attempt, headingOf, readPiece, splitState } from "./read-pieces";
import { repeatedAddress } from "./read-state";

export interface StatePair {
  /** Without the instances in `shared`. */
  before: RawState;
  after: RawState;
  shared: Iterable<RawInstance>;
}

function* readShared(pieces: string[], sides: RawState[]): Generator<RawInstance> {
  const names = new Set<string>();
  for (const { instances } of sides) {
    const own = new Set(instances.map(objectName));
    if (own.size < instances.length) throw repeatedAddress();
    for (const name of own) names.add(name);
  }
  for (const piece of pieces) {
    for (const instance of readPiece(piece)) {
      if (names.size === names.add(objectName(instance)).size) throw repeatedAddress();
      yield instance;
    }
  }
}

function partition(old: string[], next: string[]): { before: string[]; after: string[]; shared: string[] } {
  const unmatched = new Set(old.keys());
  let positions: Map<string, number> | undefined;
  const after: string[] = [];
  const shared: string[] = [];
  let expected = 0;
  for (const piece of next) {
    // The files are in step, except where a resource comes or goes.
    if (piece !== old[expected] && headingOf(piece) !== headingOf(old[expected] ?? "")) {
      positions ??= new Map(old.map((text, at) => [headingOf(text), at]));
      expected = positions.get(headingOf(piece)) ?? expected - 1;
    }
    (piece === old[expected] && unmatched.delete(expected) ? shared : after).push(piece);
    expected++;
  }
  return { before: old.filter((_, at) => unmatched.has(at)), after, shared };
}

/**
 * Gives the pair to `use`, which must go through all of `shared`: only that proves the files sound. Undefined unless
 * both are sound format 4 states laid out as expected. They must then be read one by one.
 */
export function withStatePair<Result>(
  a: Uint8Array,
  b: Uint8Array,
  use: (pair: StatePair) => Result,
): Result | undefined {
  return attempt(() => {
    const old = splitState(decodeBytes(a));
    const next = old && splitState(decodeBytes(b));
    if (!old || !next) return undefined;
    const pieces = partition(old.pieces, next.pieces);
    const before = old.around(pieces.before.flatMap(readPiece));
    const after = next.around(pieces.after.flatMap(readPiece));
    return use({ before, after, shared: readShared(pieces.shared, [before, after]) });
  });
}
