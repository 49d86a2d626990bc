/** Derives the estate's tables from the index. Each step can be repeated, and the stamps are written last. */

import { and, eq, or, sql } from "drizzle-orm";
import { objectKey } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { inBatches } from "@/lib/core/lists/in-batches";
import { resourceOf } from "@/lib/core/terraform/address";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Database } from "@/lib/platform/db/database";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { loadContents } from "@/lib/state/apps/version-store";
import { loadNotableVersions } from "@/lib/state/sync/notable-versions";
import { type AppAnomaly, anomaliesInHistory, leftoverAnomaly } from "./app-anomalies";
import { estateApps, estateResources, type Holdings } from "./tables";
import { estateTasks } from "./tasks";

export interface StaleApp {
  id: string;
  stamp: string;
  /** What it holds now, if anything. */
  stateId: string | null;
  scrubsDone: number;
  builtScrubs: number | null;
}

type Member = { appId: string; id: string };

/** Keeps each statement short, since the embedded database runs one at a time. */
const ROWS_PER_STATEMENT = 250;

async function dropScrubbed(db: Database, appIds: string[]): Promise<void> {
  if (appIds.length === 0) return;
  await db.execute(sql`
    delete from estate_resources held where ${among(sql`held.app_id`, appIds)} and body_hash is distinct from
      (select md5(body) from instances where app_id = held.app_id and id = held.id)`);
}

async function addResources(runtime: Runtime, members: Member[]): Promise<void> {
  const { rows } = await runtime.db.execute<Member & { body: string }>(sql`
    select app_id as "appId", id, (select body from instances where app_id = given.app_id and id = given.id)
    from ${columnsOf(members, ["appId", "id"])} as given (app_id, id)`);
  const found = rows.filter(({ body }) => body !== null);
  const derived = await runtime.workers.background(
    estateTasks.deriveFromInstances,
    found.map(({ body }) => body),
  );
  const added = derived.map((fields, index) => ({ ...(found[index] as Member), ...fields }));
  await runtime.db.execute(sql`
    insert into estate_resources (app_id, id, body_hash, object, text, wholes, app_key, address, deposed, module, mode, type, provider, tainted)
    select app_id, id, body_hash, object, text, wholes::int[], (select key from apps where id = given.app_id), stored.*
    from ${columnsOf(added, ["appId", "id", "bodyHash", "object", "text", "wholes"])}
        as given (app_id, id, body_hash, object, text, wholes),
      lateral (select address, coalesce(deposed, ''), module, mode, type, provider, tainted from instances
        where app_id = given.app_id and id = given.id limit 1) stored
    on conflict do nothing`);
}

async function updateResources(runtime: Runtime, stale: StaleApp[]): Promise<void> {
  const { db } = runtime;
  const appIds = stale.map(({ id }) => id);
  await dropScrubbed(
    db,
    stale.filter((app) => app.builtScrubs !== app.scrubsDone).map(({ id }) => id),
  );
  const contents = await loadContents(
    db,
    stale.flatMap(({ stateId }) => stateId ?? []),
  );
  const rows = await db
    .select({ appId: estateResources.appId, ids: sql<string>`string_agg(${estateResources.id}, ' ')` })
    .from(estateResources)
    .where(among(estateResources.appId, appIds))
    .groupBy(estateResources.appId);
  const built = new Map(rows.map(({ appId, ids }) => [appId, ids.split(" ")]));
  const missing: Member[] = [];
  for (const { id: appId, stateId } of stale) {
    const [wanted, held] = [new Set(contents.get(stateId ?? "")?.ids), new Set(built.get(appId))];
    for (const id of wanted) if (!held.has(id)) missing.push({ appId, id });
    const departed = [...held].filter((id) => !wanted.has(id));
    for (const ids of inBatches(departed, 2000))
      await db.delete(estateResources).where(and(eq(estateResources.appId, appId), among(estateResources.id, ids)));
  }
  for (const members of inBatches(missing, ROWS_PER_STATEMENT)) {
    runtime.stopping.throwIfAborted();
    await addResources(runtime, members);
  }
}

/** Each column is counted alone: their combinations are as many as the resources. */
async function holdingsOf(db: Database, appIds: string[]): Promise<(appId: string) => Holdings> {
  const { appId, mode } = estateResources;
  async function tally(
    column: keyof Holdings,
    nameOf = (value: string): string | undefined => value,
  ): Promise<(appId: string) => Holdings["type"]> {
    const value = estateResources[column];
    const rows = await db
      .select({ appId, value, count: sql<number>`count(*)::int` })
      .from(estateResources)
      .where(and(among(appId, appIds), eq(mode, "managed")))
      .groupBy(appId, value);
    const byApp = groupBy(rows, (row) => row.appId);
    return (id) =>
      [...groupBy(byApp.get(id) ?? [], (row) => nameOf(row.value))].map(([name, members]) => [
        name,
        members.reduce((sum, { count }) => sum + count, 0),
      ]);
  }
  const [provider, type] = [await tally("provider"), await tally("type")];
  const module = await tally("module", (value) => resourceOf(value) || undefined);
  return (id) => ({ provider: provider(id), type: type(id), module: module(id) });
}

async function anomaliesOf(db: Database, appIds: string[]): Promise<(appId: string) => AppAnomaly[]> {
  const histories = await loadNotableVersions(db, appIds);
  const held = estateResources;
  const leftovers = await db
    .select({ appId: held.appId, address: held.address, deposed: held.deposed })
    .from(held)
    .where(and(among(held.appId, appIds), or(held.tainted, sql`${held.deposed} <> ''`)));
  const left = groupBy(leftovers, (row) => `${row.deposed ? "deposed" : "tainted"} ${row.appId}`);
  return (app) =>
    [
      ...anomaliesInHistory(histories.get(app) ?? []),
      ...(["tainted", "deposed"] as const).flatMap((kind) =>
        leftoverAnomaly(kind, left.get(`${kind} ${app}`)?.map(objectKey) ?? []),
      ),
    ].map((anomaly) => ({ ...anomaly, mark: derivedId(anomaly.mark) }));
}

export async function buildApps(runtime: Runtime, stale: StaleApp[]): Promise<void> {
  const { db } = runtime;
  const appIds = stale.map(({ id }) => id);
  await updateResources(runtime, stale);
  const [holdings, anomalies] = [await holdingsOf(db, appIds), await anomaliesOf(db, appIds)];
  const columns = ["stamp", "stateId", "scrubsDone", "inventory", "anomalies"] as const;
  await db
    .insert(estateApps)
    .values(
      stale.map(({ id, stamp, stateId, scrubsDone }) => ({
        ...{ appId: id, stamp, stateId, scrubsDone },
        inventory: holdings(id),
        anomalies: anomalies(id),
      })),
    )
    .onConflictDoUpdate({
      target: estateApps.appId,
      set: Object.fromEntries(columns.map((name) => [name, sql`excluded.${sql.identifier(estateApps[name].name)}`])),
    });
}
