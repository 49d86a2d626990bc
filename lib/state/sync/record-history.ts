/** Makes the index agree with a listing. It reads no object: new versions wait as `pending`. */

import { asc, eq, sql } from "drizzle-orm";
import { inBatches } from "@/lib/core/lists/in-batches";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Database, Queryable, Transaction } from "@/lib/platform/db/database";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import type { StoredVersion } from "@/lib/platform/storage/port/storage";
import { stampOf, UNVERSIONED } from "@/lib/platform/storage/port/storage";
import type { RemovedHead } from "@/lib/state/apps/hooks";
import { hooksOf } from "@/lib/state/apps/hooks";
import { qualifyNamesakes } from "@/lib/state/apps/namesakes";
import { appIdOf } from "@/lib/state/apps/naming";
import { type App, apps, Work } from "@/lib/state/apps/tables";
import { withoutFalseMarkers } from "./false-markers";
import { type Known, loadKnown, type Reach } from "./known-versions";
import type { Listing } from "./listing";
import { mergeOrder } from "./merge-order";
import { matchKnown } from "./renamed-versions";

export function versionIdOf(appId: string, entry: Pick<StoredVersion, "versionId" | "etag" | "storedAt">): string {
  if (entry.versionId !== UNVERSIONED) return derivedId(appId, entry.versionId);
  // The time keeps A, B, A apart from a single A.
  return derivedId(appId, entry.versionId, entry.etag, entry.storedAt.toISOString());
}

/** Replicas' clocks may differ, so listings are ordered by the database's. */
export async function databaseNow(db: Database): Promise<Date> {
  const { rows } = await db.execute<{ now: string }>(
    sql`select floor(extract(epoch from clock_timestamp()) * 1000) as now`,
  );
  return new Date(Number(rows[0]?.now));
}

async function ensureApps(tx: Transaction, runtime: Runtime, source: Source, keys: readonly string[]): Promise<void> {
  const rows = keys.map((key) => ({
    id: appIdOf(source, key),
    sourceId: source.id,
    key,
    ...source.keys.nameOf(key),
  }));
  const added = await tx.insert(apps).values(rows).onConflictDoNothing().returning({ id: apps.id });
  if (added.length > 0) await qualifyNamesakes(tx, runtime, rows);
}

interface Update {
  added: (Omit<StoredVersion, "storedAt"> &
    Record<"id" | "appId" | "position" | "status" | "lock", unknown> & { storedAt: string })[];
  moved: Pick<Known, "id" | "position" | "gone" | "storageVersionId">[];
  app: { id: string; headId: string | null; stamp: string | null; changed: boolean };
  removedHead?: RemovedHead;
}

/** `known` is the end of the history, and has every version that is listed. */
function compare(source: Source, app: App, known: Known[], { histories, withoutHistory }: Listing): Update {
  const entries = withoutFalseMarkers(histories.get(app.key) ?? [], known);
  // A listing of heads alone gives no version id, but may well show a version that is known under its real one.
  const sameHead = (entry: StoredVersion): string | undefined =>
    withoutHistory ? known.findLast((version) => stampOf({ ...entry, ...version }) === stampOf(entry))?.id : undefined;
  const oldestFirst = entries.toReversed();
  const renamed = source.storage.foldsRepeats && matchKnown(known, oldestFirst);
  const idOf = (entry: StoredVersion): string =>
    (renamed ? renamed.get(entry) : sameHead(entry)) ?? versionIdOf(app.id, entry);
  const listed = new Map(oldestFirst.map((entry) => [idOf(entry), entry]));
  const before = new Map(known.map((version) => [version.id, version]));
  const update: Update = {
    added: [],
    moved: [],
    app: { id: app.id, headId: [...listed.keys()].at(-1) ?? null, stamp: stampOf(entries[0]), changed: false },
  };
  for (const [place, id] of mergeOrder([...before.keys()], [...listed.keys()]).entries()) {
    const position = (known[0]?.position ?? 0) + place;
    const [entry, old] = [listed.get(id), before.get(id)];
    const gone = entry === undefined;
    if (old) {
      const storageVersionId = renamed && entry ? entry.versionId : old.storageVersionId;
      if (old.position !== position || old.gone !== gone || old.storageVersionId !== storageVersionId)
        update.moved.push({ id, position, gone, storageVersionId });
    }
    if (old || !entry) continue;
    const status = entry.deleted ? "deleted" : "pending";
    update.added.push({
      ...entry,
      id,
      appId: app.id,
      position,
      status,
      storedAt: entry.storedAt.toISOString(),
      lock: source.locks.heldDuring(entry, histories),
    });
  }
  update.app.changed = update.added.length + update.moved.length > 0 || update.app.headId !== app.headId;
  const { headId } = update.app;
  if (app.headId !== null && !listed.has(app.headId) && (headId === null || before.has(headId)))
    update.removedHead = { app, uncoveredId: headId };
  return update;
}

async function apply(db: Queryable, updates: Update[], listedAt: Date): Promise<void> {
  for (const added of inBatches(
    updates.flatMap((update) => update.added),
    2000,
  )) {
    await db.execute(sql`
      insert into versions (id, app_id, position, storage_version_id, etag, size, stored_at, status, lock_version_id)
      select id, app_id, position::int, version_id, etag, size::bigint, stored_at::timestamptz, status, lock
      from ${columnsOf(added, ["id", "appId", "position", "versionId", "etag", "size", "storedAt", "status", "lock"])}
        as given (id, app_id, position, version_id, etag, size, stored_at, status, lock)`);
  }
  for (const moved of inBatches(
    updates.flatMap((update) => update.moved),
    2000,
  )) {
    await db.execute(sql`
      update versions set position = given.position::int, gone = given.gone::boolean, storage_version_id = given.version_id,
        settled = settled and versions.position = given.position::int
      from ${columnsOf(moved, ["id", "position", "gone", "storageVersionId"])} as given (id, position, gone, version_id)
      where versions.id = given.id`);
  }
  const heads = updates.map(({ app, added }) => ({ ...app, added: added.filter(({ deleted }) => !deleted).length }));
  await db.execute(sql`
    update apps set head_id = given.head_id, head_stamp = given.stamp, listed_at = ${listedAt},
      version_count = version_count + given.added::int,
      work = case when given.changed::boolean then ${Work.head} else work end,
      updated_at = case when given.changed::boolean then now() else updated_at end
    from ${columnsOf(heads, ["id", "headId", "stamp", "changed", "added"])} as given (id, head_id, stamp, changed, added)
    where apps.id = given.id`);
}

function reachOf(source: Source, app: App, { histories, withoutHistory, cutAt }: Listing): Reach {
  const entries = histories.get(app.key) ?? [];
  // These are matched to known versions by more than their ids.
  if (withoutHistory || source.storage.foldsRepeats || entries.some(({ inferred }) => inferred))
    return { appId: app.id, backTo: "first", listedIds: [] };
  const listedIds = entries.map((entry) => versionIdOf(app.id, entry));
  return { appId: app.id, backTo: cutAt?.has(app.key) ? "listed" : "kept", listedIds };
}

/**
 * A listing that is cut short may only add versions on top of known ones. It never moves one or marks it as gone. A
 * write without a version id replaces an older one, which may lie anywhere.
 */
function onlyContinues({ added, moved, removedHead }: Update, known: Known[], locksSince: number): boolean {
  if (known.length === 0 || moved.length > 0 || removedHead) return false;
  return added.every(({ versionId, storedAt }) => versionId !== UNVERSIONED && Date.parse(storedAt) > locksSince);
}

/** The keys that were left alone. */
export interface Unrecorded {
  /** Their apps reflect a later listing. */
  overtaken: string[];
  /** Their newest entries are not enough to go by. */
  tooShort: string[];
}

async function recordBatch(
  tx: Transaction,
  runtime: Runtime,
  source: Source,
  keys: readonly string[],
  { listing, listedAt }: { listing: Listing; listedAt: Date },
): Promise<Unrecorded> {
  const whole = keys.filter((key) => !listing.cutAt?.has(key));
  if (whole.length > 0) await ensureApps(tx, runtime, source, whole);
  const ids = keys.map((key) => appIdOf(source, key));
  const locked = await tx.select().from(apps).where(among(apps.id, ids)).orderBy(asc(apps.id)).for("update");
  const current = locked.filter((app) => app.listedAt === null || app.listedAt <= listedAt);
  const knownOf = await loadKnown(
    tx,
    current.map((app) => reachOf(source, app, listing)),
  );
  const overtaken = locked.filter((app) => !current.includes(app)).map(({ key }) => key);
  const tooShort = keys.filter((key) => !locked.some((app) => app.key === key));
  const updates = current.flatMap((app) => {
    const [known, locksSince] = [knownOf.get(app.id) ?? [], listing.cutAt?.get(app.key)];
    const update = compare(source, app, known, listing);
    if (locksSince === undefined || onlyContinues(update, known, locksSince)) return [update];
    tooShort.push(app.key);
    return [];
  });
  await apply(tx, updates, listedAt);
  await hooksOf(runtime).onHeadsRemoved(
    tx,
    runtime,
    updates.flatMap(({ removedHead }) => removedHead ?? []),
  );
  return { overtaken, tooShort };
}

/** `listedAt` is from before the listing began. */
export async function recordHistories(
  runtime: Runtime,
  source: Source,
  keys: readonly string[],
  listing: Listing,
  listedAt: Date,
): Promise<Unrecorded> {
  const left: Unrecorded = { overtaken: [], tooShort: [] };
  for (const batch of inBatches(keys, 100)) {
    const { overtaken, tooShort } = await runtime.db.transaction((tx) =>
      recordBatch(tx, runtime, source, batch, { listing, listedAt }),
    );
    left.overtaken.push(...overtaken);
    left.tooShort.push(...tooShort);
  }
  return left;
}

export async function findApp(db: Queryable, appId: string): Promise<App | undefined> {
  return (await db.select().from(apps).where(eq(apps.id, appId)))[0];
}
