/** Reads versions into the index, many apps at a time. Doing it twice, or in two replicas at once, does no harm. */

import { and, asc, desc, eq, or, sql } from "drizzle-orm";
import pLimit from "p-limit";
import { groupBy } from "@/lib/core/lists/group-by";
import { columnsOf, inBatchesOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { isServiceError } from "@/lib/platform/process/errors";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import type { RunTask } from "@/lib/platform/workers/pool";
import { BYTES_PER_STATEMENT } from "@/lib/state/apps/instance-rows";
import type { App } from "@/lib/state/apps/tables";
import { Part, type Version, versions } from "@/lib/state/apps/tables";
import { pick, storeInstances } from "@/lib/state/apps/version-store";
import { maskAndStoreAll } from "@/lib/state/masking/mask-and-store";
import { lockApps } from "@/lib/state/masking/orders";
import { noteRelearned, previousRules, rulesId } from "@/lib/state/masking/rules";
import { storeMore } from "@/lib/state/masking/store-more";
import { type AppVersion, type Download, fetchVersion, unreadable } from "./fetch-version";
import { withinMemory } from "./memory-budget";
import { type ReadVersion, storeVersions } from "./store-versions";
import type { IndexedFile, IndexedFiles } from "./tasks";
import { syncTasks } from "./tasks";

/** A batch is one worker task. */
export const VERSIONS_PER_BATCH = 240;
const BYTES_PER_BATCH = 24_000_000;
const DOWNLOADS_AT_ONCE = 12;
/** The embedded database's other requests wait behind a transaction. */
const STEPS_PER_TRANSACTION = 5;

export const needsReading = or(eq(versions.status, "pending"), eq(versions.reread, true));

/** The versions of these apps that still need reading, each app's newest first. */
export async function unreadVersions(
  db: Queryable,
  apps: App[],
  depth: "head" | "history",
  limit?: number,
): Promise<AppVersion[]> {
  const ofApps = among(
    versions.appId,
    apps.map(({ id }) => id),
  );
  const heads = among(
    versions.id,
    apps.flatMap(({ headId }) => headId ?? []),
  );
  const query = db
    .select()
    .from(versions)
    .where(and(ofApps, depth === "head" ? heads : undefined, needsReading))
    .orderBy(asc(versions.appId), desc(versions.position));
  const appOf = new Map(apps.map((app) => [app.id, app]));
  return (await (limit ? query.limit(limit) : query)).flatMap((version) =>
    pick(appOf, [version.appId]).map((app) => ({ app, version })),
  );
}

export function batchesOf(unread: AppVersion[]): Generator<AppVersion[]> {
  return inBatchesOf(
    unread,
    ({ version }) => Math.max(version.size, BYTES_PER_BATCH / VERSIONS_PER_BATCH),
    BYTES_PER_BATCH,
  );
}

/** By app. A neighbour shares most of its instances. */
async function nearestManifests(db: Queryable, near: Version[]): Promise<Map<string, Uint8Array>> {
  const usable = sql`select id, abs(position - given.position::int) as distance from versions
    where app_id = given.app_id and status = 'indexed' and not reread and not gone`;
  const { rows } = await db.execute<{ app_id: string; manifest: Buffer }>(sql`
    select given.app_id, (select manifest from version_contents where version_id = (
        select id from (
          (${usable} and position < given.position::int order by position desc limit 1) union all
          (${usable} and position >= given.position::int order by position limit 1)) as neighbours
        order by distance limit 1)) as manifest
    from ${columnsOf(near, ["appId", "position"])} as given (app_id, position)`);
  return new Map(rows.map((row) => [row.app_id, new Uint8Array(row.manifest ?? [])]));
}

function withResults(downloads: Download[], { files }: IndexedFiles): ReadVersion[] {
  const indexed = files.values();
  return downloads.map((download) => ({
    ...download,
    ...(download.content instanceof Uint8Array ? (indexed.next().value as IndexedFile) : { fields: download.content }),
  }));
}

async function readAndStore(runtime: Runtime, downloads: Download[], run: RunTask): Promise<void> {
  const { db } = runtime;
  const byApp = groupBy(downloads, ({ app }) => app.id);
  const appIds = [...byApp.keys()];
  const manifests = await nearestManifests(
    db,
    [...byApp.values()].flatMap(([first]) => first?.version ?? []),
  );
  const rules = rulesId(runtime);
  const remainder = await maskAndStoreAll(
    runtime,
    Part.versions,
    appIds,
    async (known) => {
      const previous = downloads.some(({ version }) => version.reread) ? await previousRules(runtime) : undefined;
      const inputs = known.map((knowledge) => {
        const own = byApp.get(knowledge.appId) ?? [];
        const files = own.flatMap(({ content }) => (content instanceof Uint8Array ? [content] : []));
        const passphrase = own[0] && sourceOf(runtime, own[0].app).settings.passphrase;
        return {
          files,
          stored: manifests.get(knowledge.appId) ?? new Uint8Array(),
          passphrase,
          knowledge,
          previousRules: previous?.of(knowledge.appId),
        };
      });
      const results = await run(syncTasks.indexFiles, inputs);
      for (const { relearned } of results)
        if (previous && relearned) await noteRelearned(runtime, previous.stamp, relearned);
      return results;
    },
    async (tx, results) => {
      const parts = results.flatMap(({ rows }, index) => rows.map((part) => ({ ...part, appId: appIds[index] ?? "" })));
      const read = results.flatMap((result, index) => withResults(byApp.get(appIds[index] ?? "") ?? [], result));
      // The versions come last, so that none is seen before all its instances are there.
      const steps = [
        ...Array.from(
          inBatchesOf(parts, ({ bytes }) => bytes, BYTES_PER_STATEMENT),
          (batch) => (tx: Transaction) => storeInstances(tx, rules, batch),
        ),
        (tx: Transaction) => storeVersions(tx, rules, read),
      ];
      if (steps.length > STEPS_PER_TRANSACTION) return { steps, admitted: await lockApps(tx, appIds) };
      for (const step of steps) await step(tx);
      return undefined;
    },
  );
  if (remainder) for (const step of remainder.steps) await storeMore(db, remainder.admitted, step);
}

/** When a worker fails or runs out of memory, halving shows which file did it. */
async function readIsolatingFaults(runtime: Runtime, downloads: Download[], run: RunTask): Promise<void> {
  const [first] = downloads;
  if (!first) return;
  try {
    await readAndStore(runtime, downloads, run);
  } catch (error) {
    if (!isServiceError(error)) throw error;
    if (downloads.length === 1) {
      runtime.log.warn({ app: first.app.id, version: first.version.id }, `sync: ${error.message}`);
      const code = error.code === "out-of-memory" ? error.code : "internal";
      return readAndStore(runtime, [{ ...first, content: unreadable(first.version, code, error.message) }], run);
    }
    const half = downloads.length >> 1;
    for (const part of [downloads.slice(0, half), downloads.slice(half)]) await readIsolatingFaults(runtime, part, run);
  }
}

/** A version that cannot be fetched stays pending, and stops no other. Gives the cause for each such app. */
export async function indexBatch(runtime: Runtime, batch: AppVersion[], run: RunTask): Promise<Map<string, unknown>> {
  const failures = new Map<string, unknown>();
  async function index(): Promise<void> {
    const downloads = await pLimit(DOWNLOADS_AT_ONCE).map(batch, async (item): Promise<Download[]> => {
      if (failures.has(item.app.id)) return [];
      runtime.stopping.throwIfAborted();
      try {
        return [await fetchVersion(sourceOf(runtime, item.app), item)];
      } catch (error) {
        failures.set(item.app.id, error);
        return [];
      }
    });
    await readIsolatingFaults(runtime, downloads.flat(), run);
  }
  await withinMemory(
    runtime,
    batch.reduce((sum, { version }) => sum + version.size, 0),
    index,
  );
  return failures;
}

/** For someone who is waiting: throws if any version cannot be fetched. */
export async function indexAll(runtime: Runtime, unread: AppVersion[], run: RunTask): Promise<void> {
  for (const batch of batchesOf(unread)) {
    for (const error of (await indexBatch(runtime, batch, run)).values()) throw error;
  }
}
