/** The S3 backend's locks: a file beside the state, and a DynamoDB table where there is one. */
import type { LockInfo } from "../port/lock-info";
import type { Locks, SeenLock } from "../port/locks";
import { type AtRest, type Head, isStorageError, StorageError } from "../port/storage";
import { fileLock, LOCK_SUFFIX, lockFileDuring, lockFilesAmong, readLockFile } from "./file-lock";
import { heldLock, kindsOf, type S3Parts, stateWriter } from "./held-lock";
import type { LockTable } from "./lock-table";
import { stateDigest } from "./state-digest";

const PERMISSIONS = "A rollback needs s3:PutObject on the state and its .tflock, and s3:DeleteObject on the .tflock.";

/** Gives the holder that was in the way, if any. */
async function takeAll(parts: S3Parts, key: string, info: LockInfo, atRest?: AtRest): Promise<LockInfo | undefined> {
  // The file goes by itself, since the table may be what has failed.
  const undo = (): Promise<unknown> => fileLock(parts.storage).release(key, info.id);
  try {
    for (const kind of kindsOf(parts)) {
      const attempt = await kind.acquire(key, info, atRest);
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

/** Only under our own lock, and only while our version is the head: a later writer's digest is theirs. */
async function mendDigest({ storage, table }: S3Parts, key: string, info: LockInfo, bytes: Uint8Array): Promise<void> {
  if (!table || (await table.readDigest(key)) === stateDigest(bytes)) return;
  if (!(await table.acquire(key, info)).acquired) {
    throw new StorageError("unavailable", "The digest cannot be updated while someone else holds the DynamoDB lock.");
  }
  const head = await storage.get(key);
  if (head && Buffer.compare(head.bytes, bytes) === 0) await table.writeDigest(key, bytes);
}

async function locksInTable(table: LockTable | undefined): Promise<SeenLock[]> {
  return ((await table?.list()) ?? []).map(({ key, lock }) => ({
    key,
    stamp: lock.id,
    read: async () => ({ info: lock, since: lock.created ?? new Date() }),
  }));
}

/** `pathOf` gives the `Path` that a lock on a key shows. */
export function s3Locks(parts: S3Parts, pathOf: (key: string) => string): Locks {
  const { storage, table } = parts;

  async function lockFileOf(key: string): Promise<Head[]> {
    const object = await storage.get(key + LOCK_SUFFIX, { firstBytes: 1 });
    return object ? [{ ...object, key: key + LOCK_SUFFIX }] : [];
  }

  return {
    holders: async (key) =>
      (await Promise.all(kindsOf(parts).map((kind) => kind.read(key)))).filter((lock) => lock !== null),
    async take(key, request, atRest) {
      const holder = await takeAll(parts, key, { ...request, path: pathOf(key) }, atRest);
      return holder ? { holder } : { lock: heldLock(parts, key, request.id) };
    },
    resume: (key, id) => heldLock(parts, key, id),
    unlocked: (key) => stateWriter(parts, key),
    finishLate: (key, request, bytes) => mendDigest(parts, key, { ...request, path: pathOf(key) }, bytes),
    async whyNotTake(key, atRest) {
      try {
        await storage.rehearsePut?.(key + LOCK_SUFFIX, atRest);
        return undefined;
      } catch (error) {
        if (isStorageError(error, "forbidden")) return `${error.message} ${PERMISSIONS}`;
        throw error;
      }
    },
    census: (heads) => [
      { kind: "file", list: async () => lockFilesAmong(storage, heads) },
      { kind: "dynamodb", list: () => locksInTable(table) },
    ],
    censusOf: (key, heads) => [
      { kind: "file", list: async () => lockFilesAmong(storage, heads ?? (await lockFileOf(key))) },
    ],
    heldDuring: lockFileDuring,
    readPast: (key, versionId) => readLockFile(storage, key, versionId),
    ...(table && {
      traces: { read: (key) => table.readDigest(key), of: stateDigest },
      check: async () => `Can read the lock table; locks held: ${(await table.list()).length}.`,
    }),
  };
}
