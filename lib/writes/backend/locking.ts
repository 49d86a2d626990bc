/** LOCK and UNLOCK. Each gives the lock that is in the way, or nothing on success. */
import { and, eq } from "drizzle-orm";
import { recordRefusal } from "@/lib/access/acts/authorize";
import { recordAudit } from "@/lib/access/audit/record";
import { can } from "@/lib/core/permissions/access";
import { storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import { type LockInfo, newLock, parseLock } from "@/lib/platform/storage/port/lock-info";
import { ruleFor } from "@/lib/review/plans/rules";
import { inTurn, type Place } from "@/lib/state/sync/place";
import { type Caller, permit } from "./caller";
import { describeLock, lockPath, readHolders, releaseLocks, showLock, takeLocks } from "./held-locks";
import { recordOutcome } from "./store";
import { backendLocks } from "./tables";

export const APPLY_OPERATION = "OperationTypeApply";

const LOCK = { permission: "state:write", action: "backend.lock", attempt: "lock {app}" } as const;
const UNLOCK = { permission: "state:write", action: "backend.unlock", attempt: "unlock {app}" } as const;
const FORCE = { permission: "state:force-unlock", action: "lock.force-unlock", attempt: "force-unlock {app}" } as const;

function ownerName({ actor, apply }: Caller): string {
  return `${actor.kind} ${actor.id} ${apply?.id ?? ""}`;
}

/** `unknown` for a lock that was not taken through this backend. */
export async function ownerOf(caller: Caller, place: Place, id: string): Promise<"caller" | "another" | "unknown"> {
  const [row] = await caller.runtime.db
    .select()
    .from(backendLocks)
    .where(and(eq(backendLocks.appId, place.id), eq(backendLocks.lockId, id)));
  if (!row) return "unknown";
  return row.owner === ownerName(caller) ? "caller" : "another";
}

function readLock(body: Uint8Array): LockInfo {
  const lock = parseLock(body);
  // An id that would not be stored as it was sent could never be unlocked.
  if (/^[^\p{Cc}\p{Cs}]{1,200}$/u.test(lock.id)) return lock;
  throw new ServiceError("invalid", "The body must be Terraform's lock JSON, with an ID of up to 200 characters.");
}

/** Both CLIs print a holder's `Info` and no other answer's body, so a refusal is dressed as a lock. */
function refusalAsLock(id: string, reason: string): LockInfo {
  return newLock({ id, operation: "refused", info: reason, who: "Statehouse", path: "" });
}

async function gateRefusal(caller: Caller, place: Place, lock: LockInfo): Promise<LockInfo | undefined> {
  if (lock.operation !== APPLY_OPERATION || caller.apply?.state === "running") return undefined;
  if (!(await ruleFor(caller.runtime.db, place)).requireGate) return undefined;
  const reason =
    "This app may be applied only with an approval. Nothing is locked. Save a plan with -out=tfplan, run `statehouse plan submit tfplan`, and once it is approved run `statehouse plan apply tfplan`.";
  await recordRefusal(caller, { ...LOCK, attempt: "apply {app} without an approval", app: place }, reason);
  // Terraform 1.11 prints only the id.
  return refusalAsLock("approval-required (apply only with an approval, through `statehouse plan apply`)", reason);
}

export async function lockState(caller: Caller, place: Place, body: Uint8Array): Promise<LockInfo | undefined> {
  const { runtime, actor } = caller;
  await permit(caller, place, LOCK);
  const asked = readLock(body);
  const refusal = await gateRefusal(caller, place, asked);
  if (refusal) return refusal;
  // Those who must wait are told without queueing ahead of the holder's write.
  const busy = (await readHolders(place)).find(({ id }) => id !== asked.id);
  if (busy) return busy;

  return inTurn(runtime, place, async () => {
    const holders = await readHolders(place);
    const [held] = holders;
    const other = holders.find(({ id }) => id !== asked.id);
    if (other) return other;
    if (held && (await ownerOf(caller, place, asked.id)) !== "caller") return held;
    const set = { lockId: asked.id, owner: ownerName(caller) };
    await runtime.db
      .insert(backendLocks)
      .values({ appId: place.id, ...set })
      .onConflictDoUpdate({ target: backendLocks.appId, set });
    const info = asked.info || `Taken through Statehouse by ${actor.name}`;
    const holder = await takeLocks(place, { ...asked, info, path: lockPath(place) });
    if (holder || held) return holder;
    const details = { lockId: asked.id, operation: storable(asked.operation.slice(0, 200)) };
    await recordOutcome(caller, { action: LOCK.action, phrase: "locked {app}", app: place, details });
    await showLock(runtime, place);
    return undefined;
  });
}

async function forceUnlock(caller: Caller, place: Place, holders: LockInfo[]): Promise<void> {
  await permit(caller, place, FORCE);
  for (const holder of new Map(holders.map((lock) => [lock.id, lock])).values()) {
    const event = { action: FORCE.action, app: place, subject: { label: describeLock(holder) } };
    // Recorded first, so that no lock is ever broken without a trace.
    await caller.runtime.db.transaction((tx) =>
      recordAudit(tx, caller, { ...event, phrase: "force-unlocked {app}, held by {subject}" }),
    );
    await releaseLocks(place, holder.id).catch(async (error: unknown) => {
      await recordOutcome(caller, { ...event, outcome: "failed", phrase: "failed to remove the lock on {app}" });
      throw error;
    });
  }
}

/** To force an unlock, Terraform sends no body, and OpenTofu a lock that has only an id. */
export async function unlockState(caller: Caller, place: Place, body: Uint8Array): Promise<LockInfo | undefined> {
  const { runtime, actor } = caller;
  const forcing = body.length === 0 || can(actor, FORCE.permission, place);
  await permit(caller, place, forcing ? FORCE : UNLOCK);
  const asked = body.length === 0 ? undefined : readLock(body);

  return inTurn(runtime, place, async () => {
    const holders = await readHolders(place);
    const named = holders.filter(({ id }) => !asked || id === asked.id);
    const [held] = named;
    if (!held) return holders[0];
    const onlyId = !asked?.operation && !asked?.who && Boolean(held.operation || held.who);
    if (!asked || onlyId || (await ownerOf(caller, place, asked.id)) !== "caller") {
      await forceUnlock(caller, place, named);
    } else {
      await releaseLocks(place, asked.id);
      const details = { lockId: asked.id };
      await recordOutcome(caller, { action: UNLOCK.action, phrase: "unlocked {app}", app: place, details });
    }
    await showLock(runtime, place);
    return undefined;
  });
}
