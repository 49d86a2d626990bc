/** One bounded step of the work that a group of apps is owed. */
import { and, eq, type SQL, sql } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import { describeError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { type App, apps, Work } from "@/lib/state/apps/tables";
import { scrubApp } from "@/lib/state/masking/scrub-app";
import { batchesOf, indexBatch, unreadVersions, VERSIONS_PER_BATCH } from "./index-versions";
import { settleVersions } from "./settle";
import { newestReadable } from "./store-versions";

const RETRY_SECONDS = 15;

/**
 * Locks the rows in order of id, as every writer of several apps must. As an array, the ids are worked out once,
 * whatever the planner believes about the table.
 */
function these(group: App[]): SQL {
  const ids = group.map(({ id }) => id);
  return sql`${apps.id} = any(array(select id from apps where ${among(sql`id`, ids)} order by id for update))`;
}

async function putOff(runtime: Runtime, failures: Map<string, unknown>): Promise<void> {
  for (const [appId, error] of failures) {
    runtime.log.warn({ app: appId }, `sync: ${describeError(error)}`);
    const problem = isStorageError(error)
      ? error.message
      : "Indexing failed and will be tried again. The server's log has the cause.";
    await runtime.db
      .update(apps)
      .set({ problem, retryAt: sql`now() + make_interval(secs => ${RETRY_SECONDS})` })
      .where(eq(apps.id, appId));
  }
}

async function readHeads(runtime: Runtime, group: App[]): Promise<void> {
  const { db, workers } = runtime;
  // Lowered first, so that a version listed from now on raises it again. A head that fails is tried again with the history.
  const lowered = await db.update(apps).set({ work: Work.history }).where(these(group)).returning();
  for (const batch of batchesOf(await unreadVersions(db, lowered, "head")))
    await indexBatch(runtime, batch, workers.background);
}

/** Clears each app's work, unless more has arrived meanwhile. */
async function finish(runtime: Runtime, group: App[]): Promise<void> {
  await runtime.db
    .update(apps)
    .set({ work: Work.none, problem: null, retryAt: null, stateId: newestReadable, updatedAt: sql`now()` })
    .where(and(these(group), eq(apps.work, Work.history), eq(apps.scrubsWanted, apps.scrubsDone)));
}

async function readHistories(runtime: Runtime, group: App[]): Promise<void> {
  const { db, workers } = runtime;
  const [batch = []] = batchesOf(await unreadVersions(db, group, "history", VERSIONS_PER_BATCH));
  const failures = await indexBatch(runtime, batch, workers.background);
  // Without `offset`, the planner may gather the unread versions of every app.
  const unread = sql<boolean>`exists (select from versions where app_id = apps.id and (status = 'pending' or reread) offset 0)`;
  const now = await db
    .select({ app: apps, unread })
    .from(apps)
    .where(
      among(
        apps.id,
        group.map(({ id }) => id),
      ),
    );
  // Versions that cannot be fetched must not hold up the scrub, nor for good the summaries of those that can.
  const read = now.filter(({ app, unread }) => !unread || failures.has(app.id)).map(({ app }) => app);
  for (const app of read) if (app.scrubsWanted !== app.scrubsDone) await scrubApp(runtime, app);
  await settleVersions(
    runtime,
    read.filter(({ id }) => !isStorageError(failures.get(id), "unavailable")),
  );
  await finish(
    runtime,
    read.filter(({ id }) => !failures.has(id)),
  );
  await putOff(runtime, failures);
}

/** The apps are all owed the same kind of work, and the caller holds their lease. */
export async function advance(runtime: Runtime, group: App[]): Promise<void> {
  const [first] = group;
  if (!first) return;
  try {
    await (first.work === Work.head ? readHeads : readHistories)(runtime, group);
  } catch (error) {
    if (runtime.stopping.aborted) return;
    if (group.length === 1) return putOff(runtime, new Map([[first.id, error]]));
    // One bad app never stops the others.
    for (const app of group) await advance(runtime, [app]);
  }
}
