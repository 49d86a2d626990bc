/** Most writes only carry a state on. They are marked, so that a search for odd ones need not read them. */
import { sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Queryable } from "@/lib/platform/db/database";
import type { Version } from "@/lib/state/apps/tables";

export type Outline = Pick<Version, "id" | "status" | "serial" | "lineage" | "resources" | "storedAt" | "gone">;

/** The same lineage, no lower serial, and at least half of the resources. `before` is the entry just below. */
export function isRoutine(before: Outline | undefined, after: Outline): boolean {
  if (before?.status !== "indexed" || after.status !== "indexed" || before.lineage !== after.lineage) return false;
  if (before.serial === null || after.serial === null || after.serial < before.serial) return false;
  return 2 * (after.resources ?? 0) >= (before.resources ?? 0);
}

/** Stands for routine versions that are left out. Like any unread version, it is compared with neither neighbour. */
const GAP: Outline = {
  id: "",
  status: "pending",
  serial: null,
  lineage: null,
  resources: null,
  storedAt: new Date(0),
  gone: true,
};

type Row = Omit<Outline, "storedAt"> & { appId: string; position: number; storedAt: number };

/** By app, oldest first: each version that is not routine with the one before it, the newest, and the newest kept. */
export async function loadNotableVersions(db: Queryable, appIds: readonly string[]): Promise<Map<string, Outline[]>> {
  const { rows } = await db.execute<Row>(sql`
    select found.* from unnest(${sql.param(appIds)}::text[]) as given (app_id),
      lateral (
        select distinct position - back as position from (
          select position from versions where app_id = given.app_id and settled and not routine
          union all select position from versions where app_id = given.app_id and not settled
          union all (select position from versions where app_id = given.app_id order by position desc limit 1)
          union all (select position from versions where app_id = given.app_id and not gone order by position desc limit 1)
        ) as notable, generate_series(0, 1) as back) as wanted,
      lateral (
        select app_id as "appId", position, id, status, serial::float8, lineage, resources, gone,
          (extract(epoch from stored_at) * 1000)::float8 as "storedAt"
        from versions where app_id = given.app_id and position = wanted.position limit 1) as found
    order by found.position`);
  const withGaps = (history: Row[]): Outline[] =>
    history.flatMap((row, at) => {
      const version = { ...row, storedAt: new Date(row.storedAt) };
      return at > 0 && history[at - 1]?.position !== row.position - 1 ? [GAP, version] : [version];
    });
  return new Map([...groupBy(rows, ({ appId }) => appId)].map(([appId, history]) => [appId, withGaps(history)]));
}
