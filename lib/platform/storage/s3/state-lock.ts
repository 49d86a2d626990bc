import type { LockInfo } from "../port/lock-info";
import type { LockKind } from "../port/locks";
import { type AtRest, StorageError } from "../port/storage";

export type Acquisition = { acquired: true } | { acquired: false; holder: LockInfo };
export type Release = "released" | "absent" | "held-by-another";

/** One of Terraform's own kinds of lock. Every `key` is the state's key. */
export interface StateLock {
  readonly kind: LockKind;
  read(key: string): Promise<LockInfo | null>;
  /** Succeeds too when the lock is already held under this id. A lock file takes `atRest`, or else the state's. */
  acquire(key: string, info: LockInfo, atRest?: AtRest): Promise<Acquisition>;
  /** Releases only a lock with this id. The empty id releases one that is not in Terraform's form. */
  release(key: string, id: string): Promise<Release>;
}

const ROUNDS = 5;

/** A holder may let go between our refused attempt and our look at who it is, so then we try again. */
export async function contend(
  info: LockInfo,
  create: () => Promise<boolean>,
  read: () => Promise<LockInfo | null>,
): Promise<Acquisition> {
  for (let round = 0; round < ROUNDS; round++) {
    if (await create()) return { acquired: true };
    const holder = await read();
    if (holder === null) continue;
    return holder.id !== "" && holder.id === info.id ? { acquired: true } : { acquired: false, holder };
  }
  throw new StorageError("unavailable", `The lock on ${info.path} keeps changing hands. Try again in a moment.`);
}
