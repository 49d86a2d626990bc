import { type LockInfo, parseLock, serializeLock } from "../port/lock-info";
import type { SeenLock } from "../port/locks";
import {
  type AtRest,
  type Head,
  isStorageError,
  type Storage,
  type StoredVersion,
  stampOf,
  UNVERSIONED,
} from "../port/storage";
import { type Acquisition, contend, type Release, type StateLock } from "./state-lock";

export const LOCK_SUFFIX = ".tflock";
const LARGEST_LOCK = 1024 * 1024;

/** The lock of `use_lockfile = true`. */
export function fileLock(storage: Storage): StateLock {
  async function read(key: string): Promise<LockInfo | null> {
    const object = await storage.get(key + LOCK_SUFFIX, { firstBytes: LARGEST_LOCK });
    return object && parseLock(object.bytes);
  }

  async function create(key: string, info: LockInfo, given?: AtRest): Promise<boolean> {
    // Encrypted at rest as the state is, as Terraform does it: a bucket policy may refuse any other write.
    const atRest = given ?? (await storage.get(key, { firstBytes: 1 }).catch(() => null))?.atRest;
    const body = Buffer.from(serializeLock(info));
    try {
      await storage.put(key + LOCK_SUFFIX, body, { condition: "absent", atRest });
      return true;
    } catch (error) {
      if (isStorageError(error, "precondition-failed")) return false;
      throw error;
    }
  }

  function acquire(key: string, info: LockInfo, atRest?: AtRest): Promise<Acquisition> {
    return contend(
      info,
      () => create(key, info, atRest),
      () => read(key),
    );
  }

  /** Reads, compares and deletes, as Terraform does: MinIO ignores conditions on a delete. */
  async function release(key: string, id: string): Promise<Release> {
    const holder = await read(key);
    if (holder === null) return "absent";
    if (holder.id !== id) return "held-by-another";
    await storage.delete(key + LOCK_SUFFIX);
    return "released";
  }

  return { kind: "file", read, acquire, release };
}

/** Far more than any real lock, so that some other file with this suffix is not read whole. */
const LISTED_LOCK_BYTES = 16_384;

/** The lock that is held now, or a past version of it. */
export async function readLockFile(storage: Storage, key: string, versionId?: string): Promise<LockInfo | null> {
  const object = await storage.get(key + LOCK_SUFFIX, { versionId, firstBytes: LISTED_LOCK_BYTES });
  return object && parseLock(object.bytes);
}

export function lockFilesAmong(storage: Storage, heads: readonly Head[]): SeenLock[] {
  return heads
    .filter(({ key }) => key.endsWith(LOCK_SUFFIX))
    .map((head) => {
      const key = head.key.slice(0, -LOCK_SUFFIX.length);
      return {
        key,
        stamp: stampOf(head) ?? "",
        async read() {
          const info = await readLockFile(storage, key);
          return info ? { info, since: info.created ?? head.storedAt } : undefined;
        },
      };
    });
}

/** The lock version that was on top when `entry` was written. */
export function lockFileDuring(entry: StoredVersion, listed: ReadonlyMap<string, StoredVersion[]>): string | null {
  const locks = listed.get(entry.key + LOCK_SUFFIX) ?? [];
  const time = entry.storedAt.getTime();
  const index = locks.findIndex((lock) => !lock.deleted && lock.storedAt.getTime() <= time);
  const [lock, release] = [locks[index], locks[index - 1]];
  if (!lock || (release && release.storedAt.getTime() < time)) return null;
  // Without versioning, that id names whichever lock is held by the time it is read.
  return lock.versionId === UNVERSIONED ? null : lock.versionId;
}
