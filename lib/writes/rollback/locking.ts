import { and, eq } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/runtime/sources";
import { type LockInfo, newLock } from "@/lib/platform/storage/port/lock-info";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { LOCK_SUFFIX } from "@/lib/platform/storage/s3/file-lock";
import { ownWrites } from "@/lib/state/apps/tables";
import { describeHolder, locksOf } from "@/lib/state/locks/kinds";
import { type RollbackCheck, refusal } from "./check";
import { LOCK_OPERATION } from "./model";
import { lockAtRest } from "./prepare";
import { type Rollback, rollbacks } from "./tables";

export function lockOf(source: Source, rollback: Rollback): LockInfo {
  const { settings } = source;
  return newLock({
    id: rollback.lockId,
    operation: LOCK_OPERATION,
    info: `Statehouse is rolling this state back to ${rollback.toLabel}`,
    who: rollback.requester.actor.name,
    path: settings.kind === "s3" ? `${settings.bucket}/${rollback.app.key}` : rollback.app.key,
  });
}

function heldBy(holder: LockInfo): Error {
  const next = "Wait for it, or release it under Locks if it is stuck.";
  return refusal("locked", `The state is locked by ${describeHolder(holder)}. Nothing was written. ${next}`);
}

export async function assertUnlocked(source: Source, key: string): Promise<void> {
  for (const lock of locksOf(source)) {
    const holder = await lock.read(key);
    if (holder) throw heldBy(holder);
  }
}

/** Names the permission, if the credentials may not write the lock file. Any other fault shows when it is taken. */
export async function whyCannotLock(check: RollbackCheck): Promise<string | undefined> {
  try {
    await check.source.storage.rehearsePut?.(check.app.key + LOCK_SUFFIX, await lockAtRest(check));
  } catch (error) {
    if (!isStorageError(error)) throw error;
    if (error.fault === "forbidden") return error.message;
  }
  return undefined;
}

export async function takeLocks(check: RollbackCheck, rollback: Rollback): Promise<void> {
  const { source } = check;
  const [info, atRest] = [lockOf(source, rollback), await lockAtRest(check)];
  for (const lock of locksOf(source)) {
    const result = await lock.acquire(rollback.app.key, info, atRest);
    if (!result.acquired) throw heldBy(result.holder);
  }
}

/** Someone may have forced a lock open while the history was being read. */
export async function assertStillHeld(source: Source, rollback: Rollback): Promise<void> {
  for (const lock of locksOf(source)) {
    if ((await lock.read(rollback.app.key))?.id === rollback.lockId) continue;
    throw refusal("lock-lost", "The rollback's lock was released by someone else. Nothing was written. Try again.");
  }
}

/** Tries every kind, even when one fails. */
export async function releaseLocks(source: Source, rollback: Rollback): Promise<void> {
  const failures: unknown[] = [];
  for (const lock of locksOf(source).reverse()) {
    await lock.release(rollback.app.key, rollback.lockId).catch((error: unknown) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

/** Whether Terraform has been seen to take a lock that we take. Our own locks and digests show nothing. */
export async function usesOurLocks({ db }: Runtime, { app, source, history }: RollbackCheck): Promise<boolean> {
  if (history.some(({ writer }) => writer && writer.operation !== LOCK_OPERATION && writer.operation !== "import"))
    return true;
  if (await db.$count(ownWrites, and(eq(ownWrites.appId, app.id), eq(ownWrites.kind, "backend")))) return true;
  const digest = await source.lockTable?.readDigest(app.key);
  if (!digest) return false;
  return (await db.$count(rollbacks, and(eq(rollbacks.appId, app.id), eq(rollbacks.unlockedDigest, digest)))) === 0;
}
