import { and, desc, eq, isNull, ne, or } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { LockRequest } from "@/lib/platform/storage/port/lock-info";
import { type LockInfo, newLock } from "@/lib/platform/storage/port/lock-info";
import type { HeldLock } from "@/lib/platform/storage/port/locks";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { ownWrites, versions } from "@/lib/state/apps/tables";
import { ownWriteOfVersion } from "@/lib/state/browse/versions";
import { describeHolder, maskedHolder } from "@/lib/state/locks/holders";
import { type RollbackCheck, refusal } from "./check";
import { deed, LOCK_OPERATION } from "./model";
import { lockAtRest } from "./prepare";
import { type Rollback, rollbacks } from "./tables";

export function lockRequestOf(rollback: Rollback): LockRequest {
  const { lockId, requester } = rollback;
  const info = `Statehouse is ${deed(rollback, "going", "this state")}`;
  return newLock({ id: lockId, operation: LOCK_OPERATION, info, who: requester.actor.name });
}

async function heldBy(runtime: Runtime, appId: string, found: LockInfo): Promise<Error> {
  const holder = await maskedHolder(runtime, appId, found);
  const next = "Wait for it, or release it under Locks if it is stuck.";
  return refusal("locked", `The state is locked by ${describeHolder(holder)}. Nothing was written. ${next}`);
}

export async function assertUnlocked(
  runtime: Runtime,
  { source, app }: Pick<RollbackCheck, "source" | "app">,
): Promise<void> {
  const [holder] = await source.locks.holders(app.key);
  if (holder) throw await heldBy(runtime, app.id, holder);
}

/** Names the permissions, if the credentials may not take the lock. Any other fault shows when it is taken. */
export async function whyCannotLock(check: RollbackCheck): Promise<string | undefined> {
  try {
    return await check.source.locks.whyNotTake(check.app.key, await lockAtRest(check));
  } catch (error) {
    if (!isStorageError(error)) throw error;
    return error.fault === "forbidden" ? error.message : undefined;
  }
}

export async function lockForRollback(runtime: Runtime, check: RollbackCheck, rollback: Rollback): Promise<HeldLock> {
  const taken = await check.source.locks.take(rollback.app.key, lockRequestOf(rollback), await lockAtRest(check));
  if ("holder" in taken) throw await heldBy(runtime, rollback.appId, taken.holder);
  return taken.lock;
}

/** Whether Terraform itself keeps a digest for this app in the source's table. One that a rollback began shows nothing. */
export async function isTracedByTerraform({ db }: Runtime, { app, source }: RollbackCheck): Promise<boolean> {
  const trace = await source.locks.traces?.read(app.key);
  if (!trace) return false;
  return (await db.$count(rollbacks, and(eq(rollbacks.appId, app.id), eq(rollbacks.ownTrace, trace)))) === 0;
}

/** The HTTP backend has no lock table of its own. Rollbacks are passed over. */
export async function lastWrittenThroughBackend({ db }: Runtime, { app }: RollbackCheck): Promise<boolean> {
  const [last] = await db
    .select({ kind: ownWrites.kind })
    .from(versions)
    .leftJoin(ownWrites, ownWriteOfVersion)
    .where(
      and(
        eq(versions.appId, app.id),
        eq(versions.status, "indexed"),
        or(isNull(ownWrites.kind), ne(ownWrites.kind, "rollback")),
      ),
    )
    .orderBy(desc(versions.position))
    .limit(1);
  return last?.kind === "backend";
}

/** Whether Terraform has been seen to take a lock that we take. Our own locks and traces show nothing. */
export async function usesOurLocks(runtime: Runtime, check: RollbackCheck): Promise<boolean> {
  const { app, history } = check;
  if (history.some(({ writer }) => writer && writer.operation !== LOCK_OPERATION && writer.operation !== "import"))
    return true;
  if (await runtime.db.$count(ownWrites, and(eq(ownWrites.appId, app.id), eq(ownWrites.kind, "backend")))) return true;
  return isTracedByTerraform(runtime, check);
}
