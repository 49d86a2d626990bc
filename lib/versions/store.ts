/** Reads and writes of the index. They check no permission: services do. */
import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { among, inBatches } from "@/lib/db/columns";
import type { Queryable } from "@/lib/db/database";
import type { Check, Output } from "@/lib/terraform/model";
import type { InstanceRow } from "./instance-rows";
import { unpackDigests } from "./manifest";
import { instances, type Version, versionContents, versions } from "./tables";

/** Keeps each statement short, since the embedded database runs one at a time. */
const ROWS_PER_STATEMENT = 1000;

export interface Contents {
  ids: string[];
  outputs: Output[];
  checks: Check[];
}

export const NO_CONTENTS: Contents = { ids: [], outputs: [], checks: [] };

export async function loadContents(db: Queryable, versionIds: readonly string[]): Promise<Map<string, Contents>> {
  const rows = await db.select().from(versionContents).where(among(versionContents.versionId, versionIds));
  return new Map(
    rows.map(({ versionId, manifest, outputs, checks }) => [
      versionId,
      { ids: unpackDigests(manifest), outputs, checks },
    ]),
  );
}

/** The JSON of each instance, by id. */
export async function loadBodies(db: Queryable, appId: string, ids: readonly string[]): Promise<Map<string, string>> {
  const bodies = new Map<string, string>();
  for (const batch of inBatches(ids, ROWS_PER_STATEMENT)) {
    const rows = await db
      .select({ id: instances.id, body: instances.body })
      .from(instances)
      .where(and(eq(instances.appId, appId), among(instances.id, batch)));
    for (const { id, body } of rows) bodies.set(id, body);
  }
  return bodies;
}

/** A gap would make a diff miss a change, so it is an error. */
export function pick<T>(found: ReadonlyMap<string, T>, ids: readonly string[]): T[] {
  return ids.map((id) => {
    const item = found.get(id);
    if (item === undefined) throw new Error("The index lacks part of this version. An admin can rebuild it.");
    return item;
  });
}

export async function findVersion(
  db: Queryable,
  appId: string,
  versionId: string | null,
): Promise<Version | undefined> {
  if (versionId === null) return undefined;
  return (
    await db
      .select()
      .from(versions)
      .where(and(eq(versions.appId, appId), eq(versions.id, versionId)))
  )[0];
}

/** It may be one that sync has yet to read: skipping it would blame its changes on a later version. */
export async function readableBefore(db: Queryable, version: Version): Promise<Version | undefined> {
  const earlier = and(
    eq(versions.appId, version.appId),
    lt(versions.position, version.position),
    among(versions.status, ["indexed", "pending"]),
  );
  return (await db.select().from(versions).where(earlier).orderBy(desc(versions.position)).limit(1))[0];
}

/** Rows as one array for each column, which is many times quicker than a parameter for each value. */
export function columnsOf<Row>(rows: readonly Row[], fields: readonly (keyof Row)[]): SQL {
  const arrays = fields.map((field) => sql`${sql.param(rows.map((row) => row[field]))}::text[]`);
  return sql`unnest(${sql.join(arrays, sql`, `)})`;
}

/** An instance that is already stored stays as it is, unless it was masked under other rules. */
export async function storeInstances(
  db: Queryable,
  appId: string,
  rules: string,
  rows: readonly InstanceRow[],
): Promise<void> {
  for (const batch of inBatches(rows, ROWS_PER_STATEMENT)) {
    await db.execute(sql`
      insert into instances (app_id, rules, id, address, deposed, module, mode, type, name, provider, tainted, body)
      select ${appId}, ${rules}, id, address, deposed, module, mode, type, name, provider, tainted::boolean, body
      from ${columnsOf(batch, ["id", "address", "deposed", "module", "mode", "type", "name", "provider", "tainted", "body"])}
        as given (id, address, deposed, module, mode, type, name, provider, tainted, body)
      on conflict (app_id, id) do update
        set rules = excluded.rules, address = excluded.address, module = excluded.module, body = excluded.body
        where instances.rules <> excluded.rules`);
  }
}

export async function replaceInstances(db: Queryable, appId: string, rows: readonly InstanceRow[]): Promise<void> {
  for (const batch of inBatches(rows, ROWS_PER_STATEMENT)) {
    await db.execute(sql`
      update instances set address = given.address, module = given.module, body = given.body
      from ${columnsOf(batch, ["id", "address", "module", "body"])} as given (id, address, module, body)
      where instances.app_id = ${appId} and instances.id = given.id`);
  }
}
