/** The last step for a version: compare it with the readable one before, and report it as a write. */

import { and, isNotNull, sql } from "drizzle-orm";
import { inBatches } from "@/lib/core/lists/in-batches";
import { columnsOf, inBatchesOf, tableOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import type { Elements } from "@/lib/platform/db/text-array";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { hooksOf } from "@/lib/state/apps/hooks";
import { loadSidesAcross, type Sides } from "@/lib/state/apps/sides";
import type { App } from "@/lib/state/apps/tables";
import { type Version, versionChanges, versions } from "@/lib/state/apps/tables";
import type { Summarised } from "@/lib/state/apps/tasks";
import { versionTasks } from "@/lib/state/apps/tasks";
import { READABLE } from "@/lib/state/apps/version-store";
import { correctRoutine, loadUnsettled, markSettled, type Stretch } from "./unsettled";

interface Step {
  appId: string;
  before: Version | undefined;
  after: Version;
  afterArchived: true | undefined;
}

/** Bounds the instances that one batch may have to read, were every one of them to differ. */
const INSTANCES_PER_BATCH = 20_000;
const LEAST_WEIGHT = 60;
const WRITES_PER_BATCH = 500;
const STATEMENTS_PER_TRANSACTION = 4;

/**
 * Those whose summary is missing, or is against a version that is no longer the one before. A deleted or emptied state
 * has no summary, but its changes are stored, since they end the history of each resource.
 */
function unsummarised({ base, history }: Stretch): Step[] {
  const steps: Step[] = [];
  let before = base;
  let afterArchived: true | undefined;
  for (const version of history) {
    if (version.status === "archived") afterArchived = true;
    if (!READABLE.includes(version.status)) continue;
    const isOutdated = version.summary === null || version.summary.afterArchived !== afterArchived;
    if ((version.status === "indexed" && isOutdated) || version.comparedTo !== (before?.id ?? null))
      steps.push({ appId: version.appId, before, after: version, afterArchived });
    [before, afterArchived] = [version, undefined];
  }
  return steps;
}

/** With no state on one side, everything comes or goes, so counting it needs no attributes. */
function isOneSided({ before, after }: Step): boolean {
  return before?.status !== "indexed" || after.status !== "indexed";
}

async function compareAll({ db, workers }: Runtime, steps: Step[]): Promise<Summarised> {
  const ofOneSided = await loadSidesAcross(db, steps.filter(isOneSided), "names");
  const ofOthers = await loadSidesAcross(
    db,
    steps.filter((step) => !isOneSided(step)),
  );
  const pairs = steps.map((step) => ({
    ...((isOneSided(step) ? ofOneSided : ofOthers).shift() as Sides),
    appId: step.appId,
    versionId: step.after.id,
  }));
  return workers.background(versionTasks.summariseStored, pairs);
}

async function storeChanges(db: Queryable, columns: Elements[]): Promise<void> {
  await db.execute(sql`
    insert into version_changes (version_id, app_id, address, deposed, previous_address, action, before_id, after_id, object, proof)
    select * from ${tableOf(columns.map((column) => [column]))}`);
}

async function summarise(runtime: Runtime, steps: Step[]): Promise<void> {
  const { summaries, changes } = await compareAll(runtime, steps);
  const rows = steps.map(({ before, after, afterArchived }, index) => {
    Object.assign(after, {
      comparedTo: before?.id ?? null,
      summary: after.status === "indexed" ? { ...summaries[index], afterArchived } : null,
    });
    return { id: after.id, comparedTo: after.comparedTo, summary: after.summary && JSON.stringify(after.summary) };
  });
  const ids = rows.map(({ id }) => id);
  const writes: ((db: Queryable) => Promise<unknown>)[] = [
    (db) =>
      db
        .update(versions)
        .set({ summary: null })
        .where(and(among(versions.id, ids), isNotNull(versions.summary))),
    (db) => db.delete(versionChanges).where(among(versionChanges.versionId, ids)),
    ...changes.map((columns) => (db: Queryable) => storeChanges(db, columns)),
    (db) =>
      db.execute(sql`
        update versions set compared_to = given.compared_to, summary = given.summary
        from ${columnsOf(rows, ["id", "comparedTo", "summary"])} as given (id, compared_to, summary) where versions.id = given.id`),
  ];
  if (changes.length <= STATEMENTS_PER_TRANSACTION) {
    return runtime.db.transaction(async (tx) => {
      for (const write of writes) await write(tx);
    });
  }
  // Too many for one short transaction. The summary goes first and returns last, so work that is cut off is done again.
  for (const write of writes) await write(runtime.db);
}

export async function settleVersions(runtime: Runtime, settling: App[]): Promise<void> {
  const { db } = runtime;
  if (settling.length === 0) return;
  const stretches = await loadUnsettled(
    db,
    settling.map(({ id }) => id),
  );
  const steps = [...stretches.values()].flatMap(unsummarised);
  const weigh = ({ before, after }: Step): number =>
    Math.max(LEAST_WEIGHT, before?.resources ?? 0, after.resources ?? 0);
  for (const batch of inBatchesOf(steps, weigh, INSTANCES_PER_BATCH)) {
    runtime.stopping.throwIfAborted();
    await summarise(runtime, batch);
  }
  await correctRoutine(db, [...stretches.values()]);
  const unreported = settling.flatMap((app) =>
    [
      ...inBatches(
        stretches.get(app.id)?.history.filter((version) => !version.settled && version.status !== "pending") ?? [],
        WRITES_PER_BATCH,
      ),
    ].map((written) => ({ app, written })),
  );
  for (const batch of inBatchesOf(unreported, ({ written }) => written.length, WRITES_PER_BATCH)) {
    await hooksOf(runtime).onWritten(runtime, batch);
    await markSettled(
      db,
      batch.flatMap(({ written }) => written),
    );
  }
}
