/** Lock, check, record the intent, put. `settle` does the rest, and is also all that recovery needs. */
import { describeError, isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { LOCK_SUFFIX } from "@/lib/platform/storage/s3/file-lock";
import { UNVERSIONED } from "@/lib/state/sync/listing";
import { assertAllowed, checkRollback, headChanged, type RollbackCheck } from "./check";
import { assertStillHeld, takeLocks, usesOurLocks } from "./locking";
import { type Prepared, prepareWrite } from "./prepare";
import { recordIntent } from "./record";
import { settle } from "./settle";
import type { Rollback } from "./tables";

async function lockAndPrepare(runtime: Runtime, rollback: Rollback, seen: RollbackCheck): Promise<Prepared> {
  const { source } = seen;
  await takeLocks(seen, rollback);
  // The lock was just written beside the state, so it shows whether writes there are versioned, with no permission to ask.
  const lock = await source.storage.get(rollback.app.key + LOCK_SUFFIX, { firstBytes: 1 });
  const versioning = lock?.versionId === UNVERSIONED ? "suspended" : "enabled";
  const check = await checkRollback(runtime, rollback.app, rollback.toVersionId, { versioning });
  assertAllowed(check, rollback);
  const prepared = await prepareWrite(runtime, check);
  const { serial, contentDigest, md5 } = prepared;
  const unlockedDigest = source.lockTable && !(await usesOurLocks(runtime, check)) ? md5 : null;
  await recordIntent(runtime, rollback, { serial, contentDigest, unlockedDigest });
  await assertStillHeld(source, rollback);
  return prepared;
}

function explainFailure(runtime: Runtime, error: unknown): ServiceError {
  if (isServiceError(error)) return error;
  if (isStorageError(error, "precondition-failed")) return headChanged();
  if (isStorageError(error)) {
    const kind = error.fault === "forbidden" ? "forbidden" : "unavailable";
    return new ServiceError(kind, `Nothing was rolled back. ${error.message}`, `storage-${error.fault}`);
  }
  runtime.log.error(`rollback: ${describeError(error)}`);
  return new ServiceError("unavailable", "Nothing was rolled back. The server's log has the cause.");
}

export function outcomeUnknown(rollback: Rollback): ServiceError {
  const message = `Storage failed during a rollback, and it is not yet known whether it was written. The state is wholly the old or the new one. Statehouse keeps checking, and releases its lock when it knows. ${rollback.problem ?? ""}`;
  return new ServiceError("unavailable", message.trim(), "outcome-unknown");
}

/** The caller holds the app's lease, and has stored the rollback as running. Returns only if it was written. */
export async function carryOut(runtime: Runtime, rollback: Rollback, seen: RollbackCheck): Promise<Rollback> {
  let sent = false;
  let error = new ServiceError(
    "unavailable",
    "Storage accepted the write but does not give the same bytes back. Look at the history before you try again.",
    "not-verified",
  );
  try {
    const { bytes, options } = await lockAndPrepare(runtime, rollback, seen);
    sent = true;
    await seen.source.storage.put(rollback.app.key, bytes, options);
  } catch (thrown) {
    error = explainFailure(runtime, thrown);
  }
  // Even a refused put is looked for: it may be the retry of one that landed.
  const audited = error.kind === "conflict" || error.kind === "forbidden";
  const settled = await settle(runtime, rollback, { message: error.message, certain: !sent, audited });
  if (settled.status === "done") return settled;
  throw settled.status === "running" ? outcomeUnknown(settled) : error;
}
