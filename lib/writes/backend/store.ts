/** The steps that every write of a state shares, whether it comes from the backend or an import. */
import { and, eq, notExists, type SQL, sql } from "drizzle-orm";
import pLimit, { type LimitFunction } from "p-limit";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { describeError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import type { StoredObject } from "@/lib/platform/storage/port/storage";
import { contentDigest } from "@/lib/state/apps/content-digest";
import { OWN_FOLDER } from "@/lib/state/apps/naming";
import { type OwnWrite, ownWrites, versions } from "@/lib/state/apps/tables";
import { UNVERSIONED } from "@/lib/state/sync/listing";
import type { Place } from "@/lib/state/sync/place";
import { refreshApp } from "@/lib/state/sync/refresh";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    indexingAfterWrites: LimitFunction;
  }
}

const INDEXED_AT_ONCE = 6;

export function sameBytes(a: Uint8Array | undefined, b: Uint8Array): boolean {
  return a !== undefined && Buffer.compare(a, b) === 0;
}

/** For what follows a change in storage. Failing the request then would tell Terraform that the change was not made. */
export async function afterTheFact(runtime: Runtime, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    runtime.log.error(`backend: ${describeError(error)}`);
  }
}

export function recordOutcome(context: Context, event: AuditEvent): Promise<void> {
  const { runtime } = context;
  return afterTheFact(runtime, () => runtime.db.transaction((tx) => recordAudit(tx, context, event)));
}

/** A few at a time, so that a burst of writes leaves database connections for locks and further writes. */
export function showAtOnce(runtime: Runtime, { source, key }: Place): Promise<void> {
  const limit = shared(runtime, "indexingAfterWrites", () => pLimit(INDEXED_AT_ONCE));
  return afterTheFact(runtime, () => limit(() => refreshApp(runtime, source, key)));
}

/** Where the bucket would drop the object on the next write or delete, a copy is kept first. */
export async function keepIfUnversioned({ source, key }: Place, head: StoredObject | null): Promise<void> {
  if (head?.versionId !== UNVERSIONED || head.size === 0) return;
  const time = head.storedAt.toISOString().replace(/[-:]|\.\d+/g, "");
  const copy = `${source.settings.prefix}${OWN_FOLDER}replaced/${key}/${time}-${head.etag}`;
  await source.storage.put(copy, head.bytes, { atRest: head.atRest });
}

export async function findOwnWrite(runtime: Runtime, place: Place, bytes: Uint8Array): Promise<OwnWrite | undefined> {
  const [row] = await runtime.db
    .select()
    .from(ownWrites)
    .where(and(eq(ownWrites.appId, place.id), eq(ownWrites.contentDigest, contentDigest(runtime.hasher, bytes))));
  return row;
}

function versionsWith(place: Place, digest: string): SQL | undefined {
  return and(eq(versions.appId, place.id), eq(versions.contentDigest, digest));
}

/** Asks the index, not `ownWrites`, whose row may be from an attempt that stored nothing. */
export async function wasStored({ db, hasher }: Runtime, place: Place, bytes: Uint8Array): Promise<boolean> {
  return (await db.$count(versions, versionsWith(place, contentDigest(hasher, bytes)))) > 0;
}

type Intent = Pick<OwnWrite, "kind" | "reason">;

/** It replaces the author of an attempt that failed, but never that of a version already in the history. */
async function recordIntent(context: Context, place: Place, bytes: Uint8Array, intent: Intent): Promise<void> {
  const { db, hasher } = context.runtime;
  const digest = contentDigest(hasher, bytes);
  const set = { ...intent, actorId: context.actor.id, actorName: context.actor.name, at: sql`now()` };
  const stored = db.select({ id: versions.id }).from(versions).where(versionsWith(place, digest));
  await db
    .insert(ownWrites)
    .values({ appId: place.id, contentDigest: digest, ...set })
    .onConflictDoUpdate({ target: [ownWrites.appId, ownWrites.contentDigest], set, setWhere: notExists(stored) });
}

/** Stores `bytes` only if `head` is still on top. */
export async function putState(
  context: Context,
  place: Place,
  bytes: Uint8Array,
  { head, ...intent }: Intent & { head: StoredObject | null },
): Promise<StoredObject> {
  await recordIntent(context, place, bytes, intent);
  await keepIfUnversioned(place, head);
  const condition = head ? { etag: head.etag } : "absent";
  const written = await place.source.storage.put(place.key, bytes, { condition, atRest: head?.atRest });
  return { ...written, bytes, size: bytes.length, storedAt: new Date(), atRest: head?.atRest ?? {} };
}
