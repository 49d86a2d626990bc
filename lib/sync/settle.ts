/** The last step for a version: compare it with the readable one before, and report it as a write. */
import { asc, eq, sql } from "drizzle-orm";
import { observeWrites } from "@/lib/applies/observe";
import type { App } from "@/lib/apps/tables";
import { among, inBatches } from "@/lib/db/columns";
import type { Runtime } from "@/lib/runtime/runtime";
import { loadSides } from "@/lib/versions/sides";
import { columnsOf } from "@/lib/versions/store";
import { type Version, versionChanges, versions } from "@/lib/versions/tables";

interface Step {
  before: Version | undefined;
  after: Version;
}

/** Bounds the instances that one batch may have to read, were every one of them to differ. */
const INSTANCES_PER_BATCH = 20_000;

/** Those whose summary is missing, or is against a version that is no longer the one before. */
function unsummarised(history: Version[]): Step[] {
  const steps: Step[] = [];
  let before: Version | undefined;
  for (const version of history) {
    if (version.status !== "indexed") continue;
    if (version.summary === null || version.comparedTo !== (before?.id ?? null)) steps.push({ before, after: version });
    before = version;
  }
  return steps;
}

async function summarise(runtime: Runtime, app: App, steps: Step[]): Promise<void> {
  const results = await runtime.workers.background("summariseStored", await loadSides(runtime.db, app.id, steps));
  const rows = steps.map(({ before, after }, index) => {
    Object.assign(after, { comparedTo: before?.id ?? null, summary: results[index]?.summary });
    return { id: after.id, comparedTo: after.comparedTo, summary: JSON.stringify(after.summary) };
  });
  const changes = results.flatMap((result, index) =>
    result.changes.map((change) => ({ ...change, versionId: rows[index]?.id })),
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
        select ${app.id}, * from ${columnsOf(batch, ["versionId", "address", "deposed", "previousAddress", "action", "beforeId", "afterId"])}`);
    }
  });
}

export async function settleVersions(runtime: Runtime, app: App): Promise<void> {
  const { db } = runtime;
  const history = await db.select().from(versions).where(eq(versions.appId, app.id)).orderBy(asc(versions.position));
  const largest = history.reduce((most, version) => Math.max(most, version.resources ?? 0), 1);
  for (const steps of inBatches(unsummarised(history), Math.min(200, Math.ceil(INSTANCES_PER_BATCH / largest)))) {
    runtime.stopping.throwIfAborted();
    await summarise(runtime, app, steps);
  }
  const unreported = history.filter((version) => !version.settled && version.status !== "pending");
  for (const batch of inBatches(unreported, 500)) {
    await observeWrites(runtime, app, batch);
    await db
      .update(versions)
      .set({ settled: true })
      .where(
        among(
          versions.id,
          batch.map(({ id }) => id),
        ),
      );
  }
}
