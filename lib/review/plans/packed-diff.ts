/**
 * A plan's diff as stored. Most of its bytes are the whole objects before and after each change, which only the changes
 * on the screen need, so those lie in parts of their own and are read on first use.
 */

import { type Fold, foldPositions, rememberFolds } from "@/lib/core/diff/fold";
import type { Change } from "@/lib/core/diff/model";
import { recheckWhitespace } from "@/lib/core/diff/rows";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { inBatches } from "@/lib/platform/db/columns";
import { CHANGES_PER_PART, inflatePart, packParts, partsOf, readPart } from "./packed";

type Sides = Pick<Change, "before" | "after">;

/** The first part. Then come two for each run of changes: all but their sides, and their sides. */
interface Head {
  rest: Omit<AssessedDiff, "changes">;
  folds: Fold[];
}

export function packDiff({ changes, ...rest }: AssessedDiff): Uint8Array {
  const runs = [...inBatches(changes, CHANGES_PER_PART)].flatMap((run) => [
    run.map(({ before: _before, after: _after, ...change }) => change),
    run.map(({ before, after }): Sides => ({ before, after })),
  ]);
  return packParts([{ rest, folds: foldPositions(changes) } satisfies Head, ...runs]);
}

const SOURCE = Symbol("source of the sides");

type Sourced = { [SOURCE]: { index: number; sides(): Sides[] } };

function lazy(name: keyof Sides): PropertyDescriptor {
  return {
    enumerable: true,
    get(this: Sourced) {
      return this[SOURCE].sides()[this[SOURCE].index]?.[name];
    },
  };
}

/** Shared, since a getter of its own would make each change a slow kind of object. */
const LAZY_SIDES = { before: lazy("before"), after: lazy("after") };

function withLazySides(changes: Omit<Change, keyof Sides>[], packedSides: Uint8Array): Change[] {
  let read: Sides[] | undefined;
  const sides = (): Sides[] => {
    read ??= readPart<Sides[]>(packedSides);
    return read;
  };
  return changes.map((change, index) => {
    Object.defineProperty(change, SOURCE, { value: { index, sides } });
    return Object.defineProperties(change, LAZY_SIDES) as Change;
  });
}

function assemble({ rest, folds }: Head, changes: Change[]): AssessedDiff {
  for (const { attributes } of [...changes, ...rest.drift, ...rest.deferred, ...rest.outputs])
    recheckWhitespace(attributes);
  rememberFolds(changes, folds);
  return { ...rest, changes };
}

/** For a worker. */
export function unpackWholeDiff(packed: Uint8Array): AssessedDiff {
  const [first = new Uint8Array(), ...parts] = partsOf(packed);
  const changes = [...inBatches(parts, 2)].flatMap(([run = new Uint8Array(), sides = new Uint8Array()]) =>
    withLazySides(readPart(run), sides),
  );
  return assemble(readPart(first), changes);
}

/** For the thread that answers requests: others get a turn after each part. */
export async function unpackDiff(packed: Uint8Array): Promise<{ value: AssessedDiff; size: number }> {
  let size = packed.length;
  async function read<T>(part: Uint8Array = new Uint8Array()): Promise<T> {
    const text = await inflatePart(part);
    size += text.length;
    return JSON.parse(text.toString()) as T;
  }
  const [first, ...parts] = partsOf(packed);
  const head = await read<Head>(first);
  const changes: Change[] = [];
  for (const [run, sides = new Uint8Array()] of inBatches(parts, 2))
    changes.push(...withLazySides(await read(run), sides));
  // Doubled for the sides that may yet be read.
  return { value: assemble(head, changes), size: 2 * size };
}
