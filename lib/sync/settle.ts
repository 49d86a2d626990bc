/** The last step for a version: compare it with the readable one before, and report it as a write. */
import { asc, sql } from "drizzle-orm";
import { observeAll } from "@/lib/applies/old-history";
import type { App } from "@/lib/apps/tables";
import { columnsOf, inBatchesOf } from "@/lib/db/bulk";
import { among, inBatches } from "@/lib/db/columns";
import { groupBy } from "@/lib/diff/group-by";
import type { Runtime } from "@/lib/runtime/runtime";
import { loadSidesAcross } from "@/lib/versions/sides";
import { type Version, versionChanges, versions } from "@/lib/versions/tables";

interface Step {
  appId: string;
  before: Version | undefined;
  after: Version;
}

/** Bounds the instances that one batch may have to read, were every one of them to differ. */
const INSTANCES_PER_BATCH = 20_000;
const LEAST_WEIGHT = 60;
const WRITES_PER_BATCH = 500;

/** Those whose summary is missing, or is against a version that is no longer the one before. */
function unsummarised(history: Version[]): Step[] {
  const steps: Step[] = [];
  let before: Version | undefined;
  for (const version of history) {
    if (version.status !== "indexed") continue;
    if (version.summary === null || version.comparedTo !== (before?.id ?? null))
      steps.push({ appId: version.appId, before, after: version });
    before = version;
  }
  return steps;
}

async function summarise(runtime: Runtime, steps: Step[]): Promise<void> {
  const results = await runtime.workers.background("summariseStored", await loadSidesAcross(runtime.db, steps));
  const rows = steps.map(({ before, after }, index) => {
    Object.assign(after, { comparedTo: before?.id ?? null, summary: results[index]?.summary });
    return { id: after.id, comparedTo: after.comparedTo, summary: JSON.stringify(after.summary) };
  });
  const changes = steps.flatMap(
    ({ appId, after }, index) =>
      results[index]?.changes.map((change) => ({ ...change, appId, versionId: after.id })) ?? [],
  );
  await runtime.db.transaction(async (tx) => {
    await tx.execute(sql`
      update versions set compared_to = given.compared_to, summary = given.summary
      from ${columnsOf(rows, ["id", "comparedTo", "summary"])} as given (id, compared_to, summary) where versions.id = given.id`);
    await tx.delete(versionChanges).where(
      among(
        versionChanges.versionId,
        rows.map(({ id }) => id),
      ),
    );
    for (const batch of inBatches(changes, 2000)) {
      await tx.execute(sql`
        insert into version_changes (app_id, version_id, address, deposed, previous_address, action, before_id, after_id)
        select * from ${columnsOf(batch, ["appId", "versionId", "address", "deposed", "previousAddress", "action", "beforeId", "afterId"])}`);
    }
  });
}

export async function settleVersions(runtime: Runtime, settling: App[]): Promise<void> {
  const { db } = runtime;
  const all = await db
    .select()
    .from(versions)
    .where(
      among(
        versions.appId,
        settling.map(({ id }) => id),
      ),
    )
    .orderBy(asc(versions.position));
  const histories = groupBy(all, ({ appId }) => appId);
  const steps = [...histories.values()].flatMap(unsummarised);
  const weigh = ({ before, after }: Step): number =>
    Math.max(LEAST_WEIGHT, before?.resources ?? 0, after.resources ?? 0);
  for (const batch of inBatchesOf(steps, weigh, INSTANCES_PER_BATCH)) {
    runtime.stopping.throwIfAborted();
    await summarise(runtime, batch);
  }
  const unreported = settling.flatMap((app) =>
    [
      ...inBatches(
        histories.get(app.id)?.filter((version) => !version.settled && version.status !== "pending") ?? [],
        WRITES_PER_BATCH,
      ),
    ].map((written) => ({ app, written })),
  );
  for (const batch of inBatchesOf(unreported, ({ written }) => written.length, WRITES_PER_BATCH)) {
    await observeAll(runtime, batch);
    await db
      .update(versions)
      .set({ settled: true })
      .where(
        among(
          versions.id,
          batch.flatMap(({ written }) => written.map(({ id }) => id)),
        ),
      );
  }
}
