import { and, asc, eq, gt, sql } from "drizzle-orm";
import type { Knowledge } from "@/lib/core/secrets/model";
import type { Database } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { hooksOf } from "@/lib/state/apps/hooks";
import { unpackDigests } from "@/lib/state/apps/manifest";
import { type App, apps, instances, versionContents, versions } from "@/lib/state/apps/tables";
import { replaceInstances } from "@/lib/state/apps/version-store";
import { knownAmong, markedPathsOf, secretsToFollow } from "./knowledge";
import { publishOutputs } from "./remote-outputs";
import { readableValues } from "./tables";
import { maskingTasks } from "./tasks";

const INSTANCES_PER_READ = 1000;
/** What a scrub uncovers spreads within one batch, so batches are as large as memory comfortably allows. */
const CHARACTERS_PER_BATCH = 48_000_000;

async function knowledgeOf(db: Database, app: App): Promise<Knowledge> {
  const rows = await db
    .select({ digests: readableValues.digests })
    .from(readableValues)
    .where(eq(readableValues.appId, app.id));
  const readable = new Set(rows.flatMap(({ digests }) => unpackDigests(digests)));
  const paths = (await markedPathsOf(db, [app.id])).get(app.id) ?? [];
  return { paths, digests: await knownAmong(db, [...readable]) };
}

/** Always at least one batch, since outputs need scrubbing even where there are no instances. */
async function* bodyBatches(db: Database, appId: string): AsyncGenerator<string[]> {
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

/** Masks everything stored for an app again with what is known now. Call it under the app's lease. */
export async function scrubApp(runtime: Runtime, app: App): Promise<void> {
  const { db } = runtime;
  const knowledge = await knowledgeOf(db, app);
  const secrets = { raw: [...(secretsToFollow(runtime).get(app.id) ?? [])] };
  for await (const bodies of bodyBatches(db, app.id)) {
    const contents = await db
      .select({
        versionId: versionContents.versionId,
        outputs: versionContents.outputs,
        checks: versionContents.checks,
      })
      .from(versionContents)
      .innerJoin(versions, eq(versions.id, versionContents.versionId))
      .where(eq(versions.appId, app.id));
    const changed = await runtime.workers.background(maskingTasks.scrubIndexed, {
      bodies,
      contents,
      knowledge,
      secrets,
    });
    if (changed.rows.length === 0 && changed.contents.length === 0) continue;
    await db.transaction(async (tx) => {
      await replaceInstances(tx, app.id, changed.rows);
      for (const { versionId, outputs, checks } of changed.contents) {
        await tx.update(versionContents).set({ outputs, checks }).where(eq(versionContents.versionId, versionId));
      }
      await publishOutputs(
        tx,
        changed.contents.flatMap(({ outputs }) => outputs.map((output) => ({ ...output, appId: app.id }))),
        "replace",
      );
      // A secret used as a key was part of an address, so the lists of changes are made again.
      await tx.execute(sql`
        update versions set summary = null where id in (
          select version_id from version_changes as change where app_id = ${app.id} and exists (
            select from instances where app_id = ${app.id} and id in (change.before_id, change.after_id)
              and address not in (change.address, coalesce(change.previous_address, ''))))`);
    });
  }
  await hooksOf(runtime).onScrubbed(runtime, app.id, knowledge, secrets);
  await db.update(apps).set({ scrubsDone: app.scrubsWanted, updatedAt: sql`now()` }).where(eq(apps.id, app.id));
}
