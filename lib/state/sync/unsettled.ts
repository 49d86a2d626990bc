/** Which part of a history settling has to look at: from its oldest unfinished version on. */
import { asc, getTableColumns, type SQL, sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { inBatches } from "@/lib/core/lists/in-batches";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Database } from "@/lib/platform/db/database";
import { type Version, versions } from "@/lib/state/apps/tables";
import { READABLE } from "@/lib/state/apps/version-store";
import { isRoutine } from "./notable-versions";

export interface Unsettled extends Version {
  routine: boolean;
  /** As stored. */
  wasRoutine: boolean;
}

export interface Stretch {
  /** The last readable version below the oldest unfinished one. */
  base: Version | undefined;
  /** All that follow it, oldest first. */
  history: Unsettled[];
}

const ROWS_PER_STATEMENT = 2000;

/**
 * The index `versions_unfinished` holds these. Whatever can outdate a later version's summary shows here, since a
 * version that moves or changes its status is unsettled again.
 */
const UNFINISHED = sql`not settled or (status = 'indexed' and summary is null)
  or (status in ('deleted', 'empty') and compared_to is null and position > 0)`;

function stretchOf(rows: (Version & { wasRoutine: boolean; isBase: boolean })[]): Stretch {
  const all = rows.map((row, at) => ({ ...row, routine: isRoutine(rows[at - 1], row) }));
  return { base: all.find(({ isBase }) => isBase), history: all.filter(({ isBase }) => !isBase) };
}

/** By app. One with nothing unfinished is left out. */
export async function loadUnsettled(db: Database, appIds: string[]): Promise<Map<string, Stretch>> {
  const isBase = sql<boolean>`versions.position = base.position`;
  // Each limit and offset keeps its step a look-up by key, whatever the planner believes about the table.
  const from = sql`unnest(${sql.param(appIds)}::text[]) as given (app),
    lateral (select position from versions where app_id = given.app and (${UNFINISHED}) order by position limit 1) as oldest,
    lateral (select coalesce((select position from versions
      where app_id = given.app and position < oldest.position and ${among(sql`status`, READABLE)}
      order by position desc limit 1), -1) as position offset 0) as base,
    lateral (select * from versions where app_id = given.app and position >= base.position offset 0) as versions`;
  const columns = Object.fromEntries(
    Object.entries(getTableColumns(versions)).map(([field, column]) => [
      field,
      sql`versions.${sql.identifier(column.name)}`.mapWith(column),
    ]),
  ) as { [Field in keyof Version]: SQL<Version[Field]> };
  const rows = await db
    .select({ ...columns, wasRoutine: sql<boolean>`routine`, isBase })
    .from(from)
    .orderBy(asc(sql`versions.position`));
  return new Map([...groupBy(rows, ({ appId }) => appId)].map(([appId, own]) => [appId, stretchOf(own)]));
}

/** A version that has moved or been read since it was loaded is left for the next round. */
export async function markSettled(db: Database, settled: Unsettled[]): Promise<void> {
  for (const batch of inBatches(settled, ROWS_PER_STATEMENT)) {
    const ids = batch.map(({ id }) => id);
    await db.execute(sql`
      update versions set routine = given.routine::boolean, settled = true
      from ${columnsOf(batch, ["id", "position", "status", "routine"])} as given (id, position, status, routine)
      where ${among(sql`versions.id`, ids)} and versions.id = given.id
        and versions.position = given.position::int and versions.status = given.status`);
  }
}

/** For versions that are settled already, and have a new neighbour below. */
export async function correctRoutine(db: Database, stretches: Stretch[]): Promise<void> {
  const wrong = stretches.flatMap(({ history }) =>
    history.filter(({ settled, routine, wasRoutine }) => settled && routine !== wasRoutine),
  );
  for (const batch of inBatches(wrong, ROWS_PER_STATEMENT))
    await db.execute(sql`
      update versions set routine = given.routine::boolean
      from ${columnsOf(batch, ["id", "routine"])} as given (id, routine) where versions.id = given.id`);
}
