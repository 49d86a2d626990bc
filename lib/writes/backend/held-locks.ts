/** Every kind of lock that a source has, taken and released as one. */

import { describeError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { LockInfo } from "@/lib/platform/storage/port/lock-info";
import { fileLock, LOCK_SUFFIX } from "@/lib/platform/storage/s3/file-lock";
import { locksOf } from "@/lib/state/locks/kinds";
import type { Place } from "@/lib/state/sync/place";
import { recordFileLocks } from "@/lib/state/sync/record-locks";

export function lockPath({ source, key }: Place): string {
  return source.settings.kind === "s3" ? `${source.settings.bucket}/${key}` : key;
}

export function describeLock({ who, id }: LockInfo): string {
  return `${who.slice(0, 200) || "someone"} (lock ${id.slice(0, 200) || "without an id"})`;
}

export async function readHolders(place: Place): Promise<LockInfo[]> {
  return (await Promise.all(locksOf(place.source).map((kind) => kind.read(place.key)))).filter((lock) => lock !== null);
}

export async function releaseLocks(place: Place, id: string): Promise<void> {
  for (const kind of locksOf(place.source).toReversed()) await kind.release(place.key, id);
}

/** All or none. Gives the holder that was in the way, if any. */
export async function takeLocks(place: Place, lock: LockInfo): Promise<LockInfo | undefined> {
  // The file goes by itself, since the table may be what has failed.
  const undo = (): Promise<unknown> => fileLock(place.source.storage).release(place.key, lock.id);
  try {
    for (const kind of locksOf(place.source)) {
      const attempt = await kind.acquire(place.key, lock);
      if (attempt.acquired) continue;
      await undo();
      return attempt.holder;
    }
    return undefined;
  } catch (error) {
    await undo().catch(() => {});
    throw error;
  }
}

/** Saves waiting for the next pass, which also puts right any failure here. */
export async function showLock(runtime: Runtime, { source, key }: Place): Promise<void> {
  try {
    const object = await source.storage.get(key + LOCK_SUFFIX, { firstBytes: 1 });
    await recordFileLocks(runtime.db, source, object ? [{ ...object, key: key + LOCK_SUFFIX }] : [], key);
  } catch (error) {
    runtime.log.warn(`backend: ${describeError(error)}`);
  }
}
