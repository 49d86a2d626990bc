import { and, asc, eq, gt, sql } from "drizzle-orm";
import { columnsOf } from "@/lib/platform/db/bulk";
import type { Database, Queryable } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { hooksOf } from "@/lib/state/apps/hooks";
import type { InstanceRow } from "@/lib/state/apps/instance-rows";
import { type App, apps, instances, Part, versionContents, versions } from "@/lib/state/apps/tables";
import { replaceInstances } from "@/lib/state/apps/version-store";
import { maskAndStore } from "./mask-and-store";
import { orderReread } from "./orders";
import { publishOutputs } from "./remote-outputs";
import { replacingSketches } from "./sketches";
import { maskingTasks, type StoredContents } from "./tasks";

const INSTANCES_PER_READ = 1000;
const CHARACTERS_PER_BATCH = 8_000_000;

/** Always at least one batch, since outputs need scrubbing even where there are no instances. */
export async function* bodyBatches(db: Database, appId: string): AsyncGenerator<string[]> {
  let batch: string[] = [];
  let characters = 0;
  for (let after = ""; ; ) {
    const rows = await db
      .select({ id: instances.id, body: instances.body })
      .from(instances)
      .where(and(eq(instances.appId, appId), gt(instances.id, after)))
      .orderBy(asc(instances.id))
      .limit(INSTANCES_PER_READ);
    for (const { id, body } of rows) {
      batch.push(body);
      characters += body.length;
      after = id;
    }
    if (rows.length < INSTANCES_PER_READ) break;
    if (characters < CHARACTERS_PER_BATCH) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  yield batch;
}

function loadContents(db: Database, appId: string): Promise<StoredContents[]> {
  const { versionId, outputs, checks } = versionContents;
  return db
    .select({ versionId, outputs, checks })
    .from(versionContents)
    .innerJoin(versions, eq(versions.id, versionId))
    .where(eq(versions.appId, appId));
}

/** An object is known in another app by its masked form, so where that changes, its coming and going are noted again. */
async function outdatePassages(db: Queryable, appId: string, rows: InstanceRow[]): Promise<void> {
  if (rows.length === 0) return;
  await db.execute(sql`
    update versions set summary = null, compared_to = null where id in (
      select version_id from version_changes where app_id = ${appId} and object is not null
        and coalesce(after_id, before_id) in (
          select given.id from ${columnsOf(rows, ["id", "recognition"])} as given (id, recognition)
          where recognition is distinct from (select recognition from instances where app_id = ${appId} and id = given.id)))`);
}

async function scrubVersions(runtime: Runtime, appId: string): Promise<void> {
  const { db, workers } = runtime;
  let contents = await loadContents(db, appId);
  for await (const bodies of bodyBatches(db, appId)) {
    await maskAndStore(
      runtime,
      Part.versions,
      appId,
      (knowledge) => workers.background(maskingTasks.scrubIndexed, { bodies, contents, knowledge }),
      async (tx, changed) => {
        await outdatePassages(tx, appId, changed.rows);
        await replaceInstances(tx, appId, changed.rows);
        for (const { versionId, outputs, checks } of changed.contents)
          await tx.update(versionContents).set({ outputs, checks }).where(eq(versionContents.versionId, versionId));
        await publishOutputs(
          tx,
          changed.contents.flatMap(({ outputs }) => outputs.map((output) => ({ ...output, appId }))),
        );
        if (changed.needsFiles) await orderReread(tx, [appId]);
      },
    );
    contents = [];
  }
  // A secret used as a key was part of an address, so those lists of changes are made again.
  await db.execute(sql`
    update versions set summary = null, compared_to = null where id in (
      select version_id from version_changes as change where app_id = ${appId} and exists (
        select from instances where app_id = ${appId} and id in (change.before_id, change.after_id)
          and address not in (change.address, coalesce(change.previous_address, ''))))`);
}

/** Masks the parts that are owed it with what is known now. Call it under the app's lease. */
export async function scrubApp(runtime: Runtime, app: App): Promise<void> {
  const { scrubPlans, scrubTypedText } = hooksOf(runtime);
  const scrubbers = [
    [Part.versions, scrubVersions],
    [Part.plans, scrubPlans],
    [Part.typedText, scrubTypedText],
  ] as const;
  // Records that are scrubbed with typed text also repeat the addresses of versions and plans.
  const parts = app.scrubParts && app.scrubParts | Part.typedText;
  for (const [part, scrub] of scrubbers)
    if (parts & part) await replacingSketches(runtime.db, app.id, part, () => scrub(runtime, app.id));
  const scrubParts = sql`case when ${apps.scrubsWanted} = ${app.scrubsWanted} then 0 else ${apps.scrubParts} end`;
  await runtime.db
    .update(apps)
    .set({ scrubsDone: app.scrubsWanted, scrubParts, updatedAt: sql`now()` })
    .where(eq(apps.id, app.id));
}
