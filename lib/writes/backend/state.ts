/** GET, POST and DELETE. */

import { type Audited, auditedAlone, nothingDone, withResult } from "@/lib/access/acts/audited";
import { ServiceError } from "@/lib/platform/process/errors";
import type { LockInfo } from "@/lib/platform/storage/port/lock-info";
import type { StateWriter } from "@/lib/platform/storage/port/locks";
import { isStorageError, type StoredObject } from "@/lib/platform/storage/port/storage";
import type { AppAtKey } from "@/lib/state/apps/naming";
import { type Caller, performOn } from "./caller";
import { APPLY_OPERATION, ownerOf } from "./locking";
import { forgetRefusal, keepAside } from "./refused";
import { follows, type StateFacts } from "./state-file";
import {
  afterTheFact,
  describeLock,
  inTurn,
  keepIfUnversioned,
  putState,
  recordOutcome,
  sameBytes,
  showAtOnce,
  wasStored,
} from "./store";
import { backendTasks } from "./tasks";

const READ = { permission: "state:read", action: "state.download", attempt: "download the state of {app}" } as const;
const WRITE = {
  permission: "state:write",
  action: "backend.write",
  attempt: "write the state of {app}",
  auditsOwnRefusals: true,
} as const;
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
export function fetchState(caller: Caller, app: AppAtKey): Promise<Uint8Array | null> {
  return performOn<Uint8Array | null>(caller, app, READ, async () => {
    const head = await app.source.storage.get(app.key);
    if (!head || head.size === 0) return nothingDone(null);
    const done = await auditedAlone(caller, {
      action: READ.action,
      phrase: "downloaded the state of {app} through the HTTP backend",
      app,
      details: { storageVersion: head.versionId },
    });
    return withResult(done, head.bytes);
  });
}

/** Throws if someone else holds the lock. Gives the caller's lock, if one is held. */
async function callersLock(caller: Caller, app: AppAtKey, lockId: string | undefined): Promise<LockInfo | undefined> {
  const holders = await app.source.locks.holders(app.key);
  const [held] = holders;
  const other = holders.find(({ id }) => id !== lockId);
  if (!held || (!other && (await ownerOf(caller, app, held.id)) !== "another")) return held;
  const how = lockId ? "its lock was not the one held" : "it came without a lock";
  const holder = await describeLock(caller.runtime, app, other ?? held);
  throw new ServiceError("conflict", `The state was locked by ${holder}, and ${how}.`, "locked");
}

function writerUnder({ source, key }: AppAtKey, lock: LockInfo | undefined): StateWriter {
  return lock ? source.locks.resume(key, lock.id) : source.locks.unlocked(key);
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
  app: AppAtKey,
  { bytes, facts }: Write,
  head: StoredObject | null,
  lock: LockInfo | undefined,
): Promise<boolean> {
  // The lock's holder may mean to go back, as `state push -force` does. An apply never does.
  if (lock && (lock.operation !== APPLY_OPERATION || !(await wasStored(runtime, app, bytes)))) return true;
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
async function storeWrite(
  caller: Caller,
  app: AppAtKey,
  write: Write,
  lock: LockInfo | undefined,
): Promise<Audited<Uint8Array>> {
  const { bytes, facts, lockId } = write;
  const head = await app.source.storage.get(app.key);
  if (sameBytes(head?.bytes, bytes)) return nothingDone(bytes);
  if (lockId && !lock) throw lockLost();
  if (!(await goesOnTop(caller, app, write, head, lock)) && head) return nothingDone(head.bytes);
  const reason = lock ? null : "Written without a lock";
  await putState(caller, app, bytes, { writer: writerUnder(app, lock), head, kind: "backend", reason }).catch(
    (error: unknown) => {
      if (!isStorageError(error, "precondition-failed")) throw error;
      throw new ServiceError(
        "conflict",
        "Something that ignores the lock wrote the state at the same moment.",
        "stale",
      );
    },
  );
  const done = await recordOutcome(caller, {
    action: WRITE.action,
    phrase: `wrote {subject} to {app}${lock ? "" : " without a lock"}`,
    app,
    subject: { label: `serial ${facts.serial ?? "unknown"}` },
    details: { lockId, applyId: caller.apply?.id },
  });
  return withResult(done, bytes);
}

/** What is not stored is kept aside. */
async function storeUpload(
  caller: Caller,
  app: AppAtKey,
  lockId: string | undefined,
  upload: Upload,
): Promise<Audited<unknown>> {
  const { runtime } = caller;
  let durable = false;
  try {
    const bytes = requireIntact(upload);
    const facts = await runtime.workers.run(backendTasks.readStateFacts, bytes);
    if (!facts) throw new ServiceError("invalid", "The body is not a whole Terraform state.", "not-a-state");
    return await inTurn(runtime, app, async () => {
      const lock = await callersLock(caller, app, lockId);
      const top = await storeWrite(caller, app, { bytes, facts, lockId }, lock);
      durable = true;
      // A failure here does fail the request: the CLI's retry is a repeat, which finishes the write.
      await writerUnder(app, lock).finish(top.result);
      return top;
    });
  } catch (error) {
    if (!durable) await keepAside(caller, app, upload.bytes, error);
    throw error;
  }
}

/** `receive` is called only for someone who may write. */
export async function writeState(
  caller: Caller,
  app: AppAtKey,
  lockId: string | undefined,
  receive: () => Promise<Upload>,
): Promise<void> {
  const { runtime } = caller;
  const { bytes } = await performOn(caller, app, WRITE, async () => {
    const upload = await receive();
    return withResult(await storeUpload(caller, app, lockId, upload), upload);
  });
  await afterTheFact(runtime, () => forgetRefusal(runtime, app, bytes));
  await showAtOnce(runtime, app);
}

async function leaveDeleteMarker(
  caller: Caller,
  app: AppAtKey,
  writer: StateWriter,
  head: StoredObject,
): Promise<Audited<void>> {
  const event = { action: DELETE.action, app };
  await keepIfUnversioned(app, head);
  await auditedAlone(caller, { app, action: "backend.delete-start", phrase: "began to delete the state of {app}" });
  await writer.delete().catch(async (error: unknown) => {
    await recordOutcome(caller, { ...event, outcome: "failed", phrase: "failed to delete the state of {app}" });
    throw error;
  });
  return recordOutcome(caller, { ...event, phrase: "deleted the state of {app}" });
}

/** The history stays. */
export async function deleteState(caller: Caller, app: AppAtKey, lockId: string | undefined): Promise<void> {
  const { runtime } = caller;
  const deleted = await performOn(caller, app, DELETE, () =>
    inTurn(runtime, app, async () => {
      if (caller.apply) throw new ServiceError("forbidden", "An apply's credential cannot delete a state.");
      const lock = await callersLock(caller, app, lockId);
      const writer = writerUnder(app, lock);
      const head = await app.source.storage.get(app.key);
      if (head && lockId && !lock) throw lockLost();
      const done = head ? await leaveDeleteMarker(caller, app, writer, head) : nothingDone();
      await writer.finish(null);
      return withResult(done, head !== null);
    }),
  );
  if (deleted) await showAtOnce(runtime, app);
}
