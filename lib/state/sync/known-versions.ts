/** Loads as much of each app's history as a listing can change, which is seldom more than its end. */
import { sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { columnsOf } from "@/lib/platform/db/bulk";
import type { Queryable } from "@/lib/platform/db/database";
import type { Version } from "@/lib/state/apps/tables";

export type Known = Pick<Version, "id" | "position" | "gone" | "etag" | "storedAt" | "storageVersionId">;

export interface Reach {
  appId: string;
  /** Back to the oldest version that is `listed`, to that or the oldest that the bucket `kept`, or to the `first`. */
  backTo: "listed" | "kept" | "first";
  listedIds: string[];
}

type Row = Omit<Known, "storedAt"> & { appId: string; storedAt: number };

/** By app, oldest first. */
export async function loadKnown(db: Queryable, reaches: Reach[]): Promise<Map<string, Known[]>> {
  if (reaches.length === 0) return new Map();
  const listedIds = reaches.flatMap(({ listedIds }) => listedIds);
  // `offset 0` keeps each app a look-up by key, whatever the planner believes about the table.
  const { rows } = await db.execute<Row>(sql`
    with listed as (select app_id, min(position) from versions where id = any(${sql.param(listedIds)}::text[]) group by 1)
    select known.* from ${columnsOf(reaches, ["appId", "backTo"])} as given (app_id, back_to)
      left join listed using (app_id),
      lateral (
        select app_id as "appId", id, position, gone, etag, storage_version_id as "storageVersionId",
          (extract(epoch from stored_at) * 1000)::float8 as "storedAt"
        from versions where app_id = given.app_id and position >= case given.back_to
          when 'listed' then listed.min
          when 'kept' then least(listed.min,
            (select position from versions where app_id = given.app_id and not gone order by position limit 1),
            (select position from versions where app_id = given.app_id order by position desc limit 1))
          else 0 end
        offset 0) as known
    order by known.position`);
  return groupBy(
    rows.map((row) => ({ ...row, storedAt: new Date(row.storedAt) })),
    ({ appId }) => appId,
  );
}
