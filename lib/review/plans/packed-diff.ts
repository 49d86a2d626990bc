/**
 * A plan's diff as stored. Most of its bytes are the whole objects before and after each change, which only the changes
 * on the screen need, so those lie in parts of their own and are read on first use. A large diff has a form of its own.
 */

import { type Fold, foldPositions, rememberFolds } from "@/lib/core/diff/fold";
import type { Change } from "@/lib/core/diff/model";
import { recheckWhitespace } from "@/lib/core/diff/rows";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { inBatches } from "@/lib/core/lists/in-batches";
import {
  isLarge,
  type LargeHead,
  outlineLargeDiff,
  packLargeDiff,
  type Sized,
  unpackLargeDiff,
} from "@/lib/platform/diffs/large";
import { CHANGES_PER_PART, inflatePart, lazyFields, packParts, partsOf, readPart } from "@/lib/platform/diffs/parts";

/** The first part. Then come two for each run of changes: all but their sides, and their sides. */
interface Head {
  rest: Omit<AssessedDiff, "changes">;
  folds: Fold[];
}

export function packDiff(diff: AssessedDiff): Uint8Array {
  if (isLarge(diff)) return packLargeDiff(diff);
  const { changes, ...rest } = diff;
  const runs = [...inBatches(changes, CHANGES_PER_PART)].flatMap((run) => [
    run.map(({ before: _before, after: _after, ...change }) => change),
    run.map(({ before, after }) => ({ before, after })),
  ]);
  return packParts([{ rest, folds: foldPositions(changes) } satisfies Head, ...runs]);
}

const withLazySides = lazyFields([["before", "after"]]);

function assemble({ rest, folds }: Head, changes: Change[]): AssessedDiff {
  for (const { attributes } of [...changes, ...rest.drift, ...rest.deferred, ...rest.outputs])
    recheckWhitespace(attributes);
  rememberFolds(changes, folds);
  return { ...rest, changes };
}

/** For a worker. */
export function unpackWholeDiff(packed: Uint8Array): AssessedDiff {
  const [first = new Uint8Array(), ...parts] = partsOf(packed);
  const head = readPart<Head | LargeHead>(first);
  if ("runs" in head) return unpackLargeDiff(packed, head) as AssessedDiff;
  const changes = [...inBatches(parts, 2)].flatMap(([run = new Uint8Array(), ...sides]) =>
    withLazySides<Change>(readPart(run), sides),
  );
  return assemble(head, changes);
}

/** For the thread that answers requests: others get a turn after each part. */
export async function unpackDiff(packed: Uint8Array): Promise<Sized<AssessedDiff>> {
  let size = packed.length;
  async function read<T>(part: Uint8Array = new Uint8Array()): Promise<T> {
    const text = await inflatePart(part);
    size += text.length;
    return JSON.parse(text.toString()) as T;
  }
  const [first, ...parts] = partsOf(packed);
  const head = await read<Head | LargeHead>(first);
  if ("runs" in head) return outlineLargeDiff(packed, head);
  const changes: Change[] = [];
  for (const [run, ...sides] of inBatches(parts, 2)) changes.push(...withLazySides<Change>(await read(run), sides));
  // Doubled for the sides that may yet be read.
  return { value: assemble(head, changes), size: 2 * size };
}
