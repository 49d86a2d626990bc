/** Reads and writes of the index. They check no permission: services do. */

import { and, desc, eq, getTableColumns, lt, sql } from "drizzle-orm";
import { inBatches } from "@/lib/core/lists/in-batches";
import type { Check, Output } from "@/lib/core/terraform/model";
import { columnsOf, tableOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { encodeElements } from "@/lib/platform/db/text-array";
import type { EncodedRows, InstanceRow } from "./instance-rows";
import { unpackDigests } from "./manifest";
import { type Version, type VersionStatus, versionContents, versions } from "./tables";

/** Keeps each statement short, since the embedded database runs one at a time. */
const ROWS_PER_STATEMENT = 1000;

/** A delete marker and an empty object read as no state. */
export const READABLE: VersionStatus[] = ["indexed", "empty", "deleted"];

export interface Contents {
  manifest: Buffer;
  /** The manifest, decoded on each use. */
  readonly ids: string[];
  outputsJson: string;
  /** Parsed on each use, and it may be large: give a worker `outputsJson`. */
  readonly outputs: Output[];
  checks: Check[];
}

export const NO_CONTENTS: Contents = { manifest: Buffer.alloc(0), ids: [], outputsJson: "[]", outputs: [], checks: [] };

export async function loadContents(db: Queryable, versionIds: readonly string[]): Promise<Map<string, Contents>> {
  const rows = await db
    .select({ ...getTableColumns(versionContents), outputs: sql<string>`${versionContents.outputs}` })
    .from(versionContents)
    .where(among(versionContents.versionId, versionIds));
  return new Map(
    rows.map(({ versionId, manifest, outputs, checks }) => [
      versionId,
      {
        manifest,
        outputsJson: outputs,
        checks,
        get outputs() {
          return JSON.parse(outputs);
        },
        get ids() {
          return unpackDigests(manifest);
        },
      },
    ]),
  );
}

const WITHOUT_ATTRIBUTES = sql`case when recognition is null then body else json_strip_nulls(json_build_object(
  'id', id, 'address', address, 'deposed', deposed, 'module', module, 'mode', mode, 'type', type, 'name', name,
  'recognition', recognition, 'attributes', json_build_object()))::text end`;

/** The JSON of instances of several apps, by `appId + id`. `names` leaves out all that does not identify them. */
export async function loadBodiesAcross(
  db: Queryable,
  wanted: readonly { appId: string; id: string }[],
  detail: "whole" | "names" = "whole",
): Promise<Map<string, string>> {
  const json = detail === "whole" ? sql`body` : WITHOUT_ATTRIBUTES;
  const bodies = new Map<string, string>();
  for (const batch of inBatches(wanted, ROWS_PER_STATEMENT)) {
    // The limit makes each one a look-up by key, whatever the planner believes about the table's size.
    const { rows } = await db.execute<{ key: string; body: string }>(sql`
      select given.app_id || given.id as key, found.body from ${columnsOf(batch, ["appId", "id"])} as given (app_id, id),
        lateral (select ${json} as body from instances where app_id = given.app_id and id = given.id limit 1) as found`);
    for (const { key, body } of rows) bodies.set(key, body);
  }
  return bodies;
}

/** The JSON of each instance, by id. */
export async function loadBodies(db: Queryable, appId: string, ids: readonly string[]): Promise<Map<string, string>> {
  const bodies = await loadBodiesAcross(
    db,
    ids.map((id) => ({ appId, id })),
  );
  return new Map([...bodies].map(([key, body]) => [key.slice(appId.length), body]));
}

/** A gap would make a diff miss a change, so it is an error. */
export function pick<T>(found: ReadonlyMap<string, T>, ids: readonly string[]): T[] {
  return ids.map((id) => {
    const item = found.get(id);
    if (item === undefined) throw new Error("The index lacks part of this version. An admin can rebuild it.");
    return item;
  });
}

const readVersion = prepareRead(["appId", "versionId"], ({ appId, versionId }) =>
  query
    .select()
    .from(versions)
    .where(and(eq(versions.appId, appId), eq(versions.id, versionId))),
);

export async function findVersion(
  db: Queryable,
  appId: string,
  versionId: string | null,
): Promise<Version | undefined> {
  return versionId === null ? undefined : (await readVersion(db, { appId, versionId }))[0];
}

/** It may be one that sync has yet to read: skipping it would blame its changes on a later version. */
export async function readableBefore(db: Queryable, version: Version): Promise<Version | undefined> {
  const earlier = and(
    eq(versions.appId, version.appId),
    lt(versions.position, version.position),
    among(versions.status, [...READABLE, "pending"]),
  );
  return (await db.select().from(versions).where(earlier).orderBy(desc(versions.position)).limit(1))[0];
}

/** One statement. It replaces a stored form, since a file is always masked with all that is known. */
export async function storeInstances(
  db: Queryable,
  rules: string,
  parts: readonly (EncodedRows & { appId: string })[],
): Promise<void> {
  const appIds = parts.map(({ appId, count }) => encodeElements(Array(count).fill(appId)));
  const columns = parts[0]?.columns.map((_, column) => parts.flatMap((part) => part.columns[column] ?? []));
  if (!columns) return;
  await db.execute(sql`
    insert into instances (rules, app_id, id, address, deposed, module, mode, type, name, provider, tainted, body, recognition)
    select ${rules}, app_id, id, address, deposed, module, mode, type, name, provider, tainted::boolean, body, recognition
    from ${tableOf([appIds, ...columns])}
      as given (app_id, id, address, deposed, module, mode, type, name, provider, tainted, body, recognition)
    on conflict (app_id, id) do update
      set rules = excluded.rules, address = excluded.address, module = excluded.module, body = excluded.body,
        recognition = excluded.recognition
      where (instances.rules <> excluded.rules or instances.body <> excluded.body)
        and not uncovers_copy(instances.rules, instances.body, excluded.body)`);
}

export async function replaceInstances(db: Queryable, appId: string, rows: readonly InstanceRow[]): Promise<void> {
  for (const batch of inBatches(rows, ROWS_PER_STATEMENT)) {
    await db.execute(sql`
      update instances set address = given.address, module = given.module, body = given.body, recognition = given.recognition
      from ${columnsOf(batch, ["id", "address", "module", "body", "recognition"])} as given (id, address, module, body, recognition)
      where instances.app_id = ${appId} and instances.id = given.id`);
  }
}
