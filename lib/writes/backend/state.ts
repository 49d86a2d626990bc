/** GET, POST and DELETE. */

import { perform } from "@/lib/access/acts/authorize";
import { recordAudit } from "@/lib/access/audit/record";
import { ServiceError } from "@/lib/platform/process/errors";
import type { LockInfo } from "@/lib/platform/storage/port/lock-info";
import { isStorageError, type StoredObject } from "@/lib/platform/storage/port/storage";
import { inTurn, type Place } from "@/lib/state/sync/place";
import { type Caller, permit } from "./caller";
import { describeLock, readHolders } from "./held-locks";
import { APPLY_OPERATION, ownerOf } from "./locking";
import { forgetRefusal, keepAside } from "./refused";
import { follows, type StateFacts } from "./state-file";
import { afterTheFact, keepIfUnversioned, putState, recordOutcome, sameBytes, showAtOnce, wasStored } from "./store";
import { backendTasks } from "./tasks";

const READ = { permission: "state:read", action: "state.download", attempt: "download the state of {app}" } as const;
const WRITE = { permission: "state:write", action: "backend.write", attempt: "write the state of {app}" } as const;
const DELETE = { permission: "state:write", action: "backend.delete", attempt: "delete the state of {app}" } as const;

export interface Upload {
  bytes: Uint8Array;
  /** False if it does not match its Content-MD5. */
  intact: boolean;
}

export function requireIntact({ bytes, intact }: Upload): Uint8Array {
  if (intact) return bytes;
  throw new ServiceError(
    "invalid",
    "The body does not match its Content-MD5, so it was damaged on the way.",
    "bad-md5",
  );
}

/** Null only when storage itself says that there is no state. */
export async function fetchState(caller: Caller, place: Place): Promise<Uint8Array | null> {
  await permit(caller, place, READ);
  const head = await place.source.storage.get(place.key);
  if (!head || head.size === 0) return null;
  await caller.runtime.db.transaction((tx) =>
    recordAudit(tx, caller, {
      action: READ.action,
      phrase: "downloaded the state of {app} through the HTTP backend",
      app: place,
      details: { storageVersion: head.versionId },
    }),
  );
  return head.bytes;
}

/** Throws if someone else holds the lock. Gives the caller's lock, if one is held. */
async function callersLock(caller: Caller, place: Place, lockId: string | undefined): Promise<LockInfo | undefined> {
  const holders = await readHolders(place);
  const [held] = holders;
  const other = holders.find(({ id }) => id !== lockId);
  if (!held || (!other && (await ownerOf(caller, place, held.id)) !== "another")) return held;
  const how = lockId ? "its lock was not the one held" : "it came without a lock";
  throw new ServiceError("conflict", `The state was locked by ${describeLock(other ?? held)}, and ${how}.`, "locked");
}

function lockLost(): ServiceError {
  return new ServiceError("conflict", "Its lock had been released, probably by a force-unlock.", "lock-lost");
}

interface Write {
  bytes: Uint8Array;
  facts: StateFacts;
  lockId: string | undefined;
}

/** Whether the write belongs on top of `head`. False for a repeat of an earlier one; throws for one that is stale. */
async function goesOnTop(
  { runtime }: Caller,
  place: Place,
  { bytes, facts }: Write,
  head: StoredObject | null,
  lock: LockInfo | undefined,
): Promise<boolean> {
  // The lock's holder may mean to go back, as `state push -force` does. An apply never does.
  if (lock && (lock.operation !== APPLY_OPERATION || !(await wasStored(runtime, place, bytes)))) return true;
  const stored = head && (await runtime.workers.run(backendTasks.readStateFacts, head.bytes));
  if (!stored || follows(facts, stored)) return true;
  if (lock) return !follows(stored, facts);
  const why =
    facts.lineage === stored.lineage
      ? `serial ${facts.serial} does not follow the stored serial ${stored.serial}`
      : "its lineage is not that of the stored state";
  throw new ServiceError("conflict", `It came without a lock, and ${why}: it would undo another write.`, "stale");
}

/** Gives the bytes that are on top afterwards. */
async function storeWrite(caller: Caller, place: Place, write: Write): Promise<Uint8Array> {
  const { bytes, facts, lockId } = write;
  const lock = await callersLock(caller, place, lockId);
  const head = await place.source.storage.get(place.key);
  if (sameBytes(head?.bytes, bytes)) return bytes;
  if (lockId && !lock) throw lockLost();
  if (!(await goesOnTop(caller, place, write, head, lock)) && head) return head.bytes;
  const reason = lock ? null : "Written without a lock";
  await putState(caller, place, bytes, { head, kind: "backend", reason }).catch((error: unknown) => {
    if (!isStorageError(error, "precondition-failed")) throw error;
    throw new ServiceError("conflict", "Something that ignores the lock wrote the state at the same moment.", "stale");
  });
  await recordOutcome(caller, {
    action: WRITE.action,
    phrase: `wrote {subject} to {app}${lock ? "" : " without a lock"}`,
    app: place,
    subject: { label: `serial ${facts.serial ?? "unknown"}` },
    details: { lockId, applyId: caller.apply?.id },
  });
  return bytes;
}

/** `receive` is called only for someone who may write. */
export async function writeState(
  caller: Caller,
  place: Place,
  lockId: string | undefined,
  receive: () => Promise<Upload>,
): Promise<void> {
  const { runtime } = caller;
  await permit(caller, place, WRITE);
  const upload = await receive();
  let durable = false;
  try {
    const bytes = requireIntact(upload);
    const facts = await runtime.workers.run(backendTasks.readStateFacts, bytes);
    if (!facts) throw new ServiceError("invalid", "The body is not a whole Terraform state.", "not-a-state");
    await inTurn(runtime, place, async () => {
      const top = await storeWrite(caller, place, { bytes, facts, lockId });
      durable = true;
      // A failure here does fail the request: the CLI's retry is a repeat, which mends the digest.
      await place.source.lockTable?.writeDigest(place.key, top);
    });
  } catch (error) {
    if (!durable) await keepAside(caller, place, upload.bytes, error);
    throw error;
  }
  await afterTheFact(runtime, () => forgetRefusal(runtime, place, upload.bytes));
  await showAtOnce(runtime, place);
}

/** Leaves a delete marker, so the history stays. */
export async function deleteState(caller: Caller, place: Place, lockId: string | undefined): Promise<void> {
  const { runtime } = caller;
  const { storage, lockTable } = place.source;
  await permit(caller, place, DELETE);
  const deleted = await perform(caller, { ...DELETE, app: place }, () =>
    inTurn(runtime, place, async () => {
      if (caller.apply) throw new ServiceError("forbidden", "An apply's credential cannot delete a state.");
      const lock = await callersLock(caller, place, lockId);
      const head = await storage.get(place.key);
      if (head) {
        if (lockId && !lock) throw lockLost();
        const event = { action: DELETE.action, app: place };
        await keepIfUnversioned(place, head);
        await runtime.db.transaction((tx) =>
          recordAudit(tx, caller, { ...event, phrase: "deleted the state of {app}" }),
        );
        await storage.delete(place.key).catch(async (error: unknown) => {
          await recordOutcome(caller, { ...event, outcome: "failed", phrase: "failed to delete the state of {app}" });
          throw error;
        });
      }
      // A digest left behind would stop the S3 backend.
      await lockTable?.deleteDigest(place.key);
      return head !== null;
    }),
  );
  if (deleted) await showAtOnce(runtime, place);
}
