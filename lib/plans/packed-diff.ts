/**
 * A plan's diff as stored. Most of its bytes are the whole objects before and after each change, which only the changes
 * on the screen need, so those lie in parts of their own and are read on first use.
 */
import { inBatches } from "@/lib/db/columns";
import { type Fold, foldPositions, rememberFolds } from "@/lib/diff/fold";
import type { Change, PlanDiff } from "@/lib/diff/model";
import { CHANGES_PER_PART, inflatePart, packParts, partsOf, readPart } from "./packed";

type Sides = Pick<Change, "before" | "after">;

/** The first part. Then come two for each run of changes: all but their sides, and their sides. */
interface Head {
  rest: Omit<PlanDiff, "changes">;
  folds: Fold[];
}

/** JSON is about this many times the size of its compressed form. */
const EXPANSION = 8;

export function packDiff({ changes, ...rest }: PlanDiff): Uint8Array {
  const runs = [...inBatches(changes, CHANGES_PER_PART)].flatMap((run) => [
    run.map(({ before: _before, after: _after, ...change }) => change),
    run.map(({ before, after }): Sides => ({ before, after })),
  ]);
  return packParts([{ rest, folds: foldPositions(changes) } satisfies Head, ...runs]);
}

function withLazySides(changes: Omit<Change, keyof Sides>[], packedSides: Uint8Array): Change[] {
  let read: Sides[] | undefined;
  const side = (index: number, name: keyof Sides): PropertyDescriptor => ({
    enumerable: true,
    get() {
      read ??= readPart<Sides[]>(packedSides);
      return read[index]?.[name];
    },
  });
  return changes.map(
    (change, index) =>
      Object.defineProperties(change, { before: side(index, "before"), after: side(index, "after") }) as Change,
  );
}

/** For the thread that answers requests: others get a turn after each part. `size` is roughly its length as JSON. */
export async function unpackDiff(packed: Uint8Array): Promise<{ value: PlanDiff; size: number }> {
  const [first = new Uint8Array(), ...parts] = partsOf(packed);
  const { rest, folds } = JSON.parse((await inflatePart(first)).toString()) as Head;
  const changes: Change[] = [];
  for (const [run = new Uint8Array(), sides = new Uint8Array()] of inBatches(parts, 2))
    changes.push(...withLazySides(JSON.parse((await inflatePart(run)).toString()), sides));
  rememberFolds(changes, folds);
  return { value: { ...rest, changes }, size: packed.length * EXPANSION };
}
