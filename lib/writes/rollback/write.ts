/** Lock, check, record the intent, put. `settle` does the rest, and is also all that recovery needs. */

import { type Audited, withResult } from "@/lib/access/acts/audited";
import { describeError, isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { HeldLock } from "@/lib/platform/storage/port/locks";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { assertAllowed, checkRollback, headChanged, type RollbackCheck, refusal, wantedBy } from "./check";
import { isTracedByTerraform, lockForRollback } from "./locking";
import { type Prepared, prepareWrite } from "./prepare";
import { recordIntent } from "./record";
import { settle } from "./settle";
import type { Rollback } from "./tables";

async function prepareUnder(runtime: Runtime, lock: HeldLock, rollback: Rollback): Promise<Audited<Prepared>> {
  const check = await checkRollback(runtime, rollback.app, wantedBy(rollback), {
    versioning: await lock.versioning(),
  });
  assertAllowed(check, rollback);
  const prepared = await prepareWrite(runtime, check, lock);
  const { bytes, serial, contentDigest } = prepared;
  const { traces } = check.source.locks;
  const ownTrace = traces && !(await isTracedByTerraform(runtime, check)) ? traces.of(bytes) : null;
  const begun = await recordIntent(runtime, rollback, { serial, contentDigest, ownTrace });
  // Someone may have forced the lock open while the history was being read.
  if (await lock.isHeld()) return withResult(begun, prepared);
  throw refusal("lock-lost", "The rollback's lock was released by someone else. Nothing was written. Try again.");
}

function explainFailure(runtime: Runtime, error: unknown): ServiceError {
  if (isServiceError(error)) return error;
  if (isStorageError(error, "precondition-failed")) return headChanged();
  if (isStorageError(error, "archived")) return refusal("archived", `Nothing was rolled back. ${error.message}`);
  if (isStorageError(error, "unsupported"))
    return refusal("storage-unsupported", `Nothing was rolled back. ${error.message}`);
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
export async function carryOut(runtime: Runtime, rollback: Rollback, seen: RollbackCheck): Promise<Audited<Rollback>> {
  let sent: Audited<Prepared> | undefined;
  let error = new ServiceError(
    "unavailable",
    "Storage accepted the write but does not give the same bytes back. Look at the history before you try again.",
    "not-verified",
  );
  try {
    const lock = await lockForRollback(runtime, seen, rollback);
    sent = await prepareUnder(runtime, lock, rollback);
    const { bytes, replacing, atRest } = sent.result;
    await lock.put(bytes, { replacing, atRest });
  } catch (thrown) {
    error = explainFailure(runtime, thrown);
  }
  // Even a refused put is looked for: it may be the retry of one that landed.
  const refused = error.kind === "conflict" || error.kind === "forbidden";
  const settled = await settle(runtime, rollback, { message: error.message, certain: !sent, audited: refused });
  if (sent && settled.status === "done") return withResult(sent, settled);
  throw settled.status === "running" ? outcomeUnknown(settled) : error;
}
