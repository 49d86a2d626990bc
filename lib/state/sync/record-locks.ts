import { and, eq, type SQL } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { LockCensus } from "@/lib/platform/storage/port/locks";
import type { Source } from "@/lib/platform/storage/port/source";
import type { Head } from "@/lib/platform/storage/port/storage";
import { appIdOf } from "@/lib/state/apps/naming";
import { locks } from "@/lib/state/apps/tables";
import { storeTyped } from "@/lib/state/masking/typed-text";

/** Makes the rows of one kind of lock agree with what is held: in the whole source, or on `onlyKey`. */
export async function recordLocks(
  runtime: Runtime,
  source: Source,
  { kind, list }: LockCensus,
  onlyKey?: string,
): Promise<void> {
  const { db } = runtime;
  const seen = (await list()).filter(({ key }) =>
    onlyKey === undefined ? source.keys.includes(key) : key === onlyKey,
  );
  const rowOf = (key?: string): SQL | undefined =>
    and(eq(locks.sourceId, source.id), eq(locks.kind, kind), key === undefined ? undefined : eq(locks.key, key));
  const stale = new Map((await db.select().from(locks).where(rowOf(onlyKey))).map((row) => [row.key, row.stamp]));
  for (const { key, stamp, read } of seen) {
    if (stale.get(key) !== stamp) {
      const held = await read();
      if (!held) continue;
      const { id, storeId, who, operation, info, version } = held.info;
      await storeTyped(runtime, appIdOf(source, key), { who, operation, info, version }, async (tx, words) => {
        const set = { stamp, holder: { id, storeId, ...words }, since: held.since };
        await tx
          .insert(locks)
          .values({ sourceId: source.id, key, kind, ...set })
          .onConflictDoUpdate({ target: [locks.sourceId, locks.key, locks.kind], set });
      });
    }
    stale.delete(key);
  }
  for (const key of stale.keys()) await db.delete(locks).where(rowOf(key));
}

/** Saves waiting for the next pass. `heads` are those of the key's range, if they were just listed. */
export async function recordLocksOf(
  runtime: Runtime,
  source: Source,
  key: string,
  heads?: readonly Head[],
): Promise<void> {
  for (const census of source.locks.censusOf(key, heads)) await recordLocks(runtime, source, census, key);
}
