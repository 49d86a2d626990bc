import { and, eq } from "drizzle-orm";
import type { Database } from "@/lib/platform/db/database";
import type { Source } from "@/lib/platform/runtime/sources";
import { type LockInfo, parseLock } from "@/lib/platform/storage/port/lock-info";
import type { Head } from "@/lib/platform/storage/port/storage";
import { LOCK_SUFFIX } from "@/lib/platform/storage/s3/file-lock";
import { belongsTo } from "@/lib/state/apps/naming";
import { type HeldLockRow, locks } from "@/lib/state/apps/tables";
import { stampOf } from "./listing";

/** Far more than any real lock, so that some other file with this suffix is not read whole. */
export const LOCK_BYTES = 16_384;

interface Seen {
  key: string;
  stamp: string;
  read(): Promise<{ info: LockInfo; since: Date } | undefined>;
}

async function replaceLocks(
  db: Database,
  source: Source,
  kind: HeldLockRow["kind"],
  seen: Seen[],
  onlyKey?: string,
): Promise<void> {
  const rowOf = (key?: string) =>
    and(eq(locks.sourceId, source.id), eq(locks.kind, kind), key === undefined ? undefined : eq(locks.key, key));
  const stale = new Map((await db.select().from(locks).where(rowOf(onlyKey))).map((row) => [row.key, row.stamp]));
  for (const { key, stamp, read } of seen.filter(({ key }) => onlyKey === undefined || key === onlyKey)) {
    if (stale.get(key) !== stamp) {
      const held = await read();
      if (!held) continue;
      const { id, who, operation, info, version } = held.info;
      const set = { stamp, holder: { id, who, operation, info, version }, since: held.since };
      await db
        .insert(locks)
        .values({ sourceId: source.id, key, kind, ...set })
        .onConflictDoUpdate({ target: [locks.sourceId, locks.key, locks.kind], set });
    }
    stale.delete(key);
  }
  for (const key of stale.keys()) await db.delete(locks).where(rowOf(key));
}

/** `heads` are the live objects of the whole source, or of `onlyKey`. */
export function recordFileLocks(db: Database, source: Source, heads: readonly Head[], onlyKey?: string): Promise<void> {
  const seen = heads
    .filter(({ key }) => key.endsWith(LOCK_SUFFIX))
    .map(
      (head): Seen => ({
        key: head.key.slice(0, -LOCK_SUFFIX.length),
        stamp: stampOf(head) ?? "",
        async read() {
          const object = await source.storage.get(head.key, { firstBytes: LOCK_BYTES });
          if (!object) return undefined;
          const info = parseLock(object.bytes);
          return { info, since: info.created ?? head.storedAt };
        },
      }),
    );
  return replaceLocks(db, source, "file", seen, onlyKey);
}

export async function recordTableLocks(db: Database, source: Source): Promise<void> {
  const held = ((await source.lockTable?.list()) ?? []).filter(({ key }) => belongsTo(source.settings, key));
  const seen = held.map(
    ({ key, lock }): Seen => ({
      key,
      stamp: lock.id,
      read: async () => ({ info: lock, since: lock.created ?? new Date() }),
    }),
  );
  await replaceLocks(db, source, "dynamodb", seen);
}
