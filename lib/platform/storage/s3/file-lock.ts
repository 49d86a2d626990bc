import { type LockInfo, parseLock, serializeLock } from "../port/lock-info";
import { type Acquisition, contend, type Release, type StateLock } from "../port/state-lock";
import { type AtRest, isStorageError, type Storage } from "../port/storage";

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
