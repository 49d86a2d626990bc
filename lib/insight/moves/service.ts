/** Resources that left one app and appeared in another. Worked out when asked, so the order of sync does not matter. */
import { type SQL, sql } from "drizzle-orm";
import { permitted } from "@/lib/access/acts/visible";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import type { AppRef } from "@/lib/state/apps/app-ref";
import { apps } from "@/lib/state/apps/tables";
import { type Move, type Passage, pairPassages } from "./pair";
import { type Applied, plannedBy } from "./planned";

export interface MoveEnd extends Passage {
  app: AppRef;
  address: string;
  instanceId: string;
  visible: boolean;
}

export type AppMove = Move<MoveEnd>;

/** An id that comes and goes more often than this is a common name, or a state copied many times. */
const MOST_PASSAGES = 40;

/** The limits make each step a look-up by index, whatever the planner believes about the table's size. */
async function passagesOf({ runtime, actor }: Context, changes: SQL): Promise<MoveEnd[]> {
  const { rows } = await runtime.db.execute<Omit<MoveEnd, "planned"> & { plan: Applied | null }>(sql`
    with wanted as (
      select distinct mine.object from version_changes mine, lateral (
        select from version_changes where object = mine.object and app_id <> mine.app_id
          and action = case mine.action when 'create' then 'delete' else 'create' end limit 1) opposite
      where ${changes} and mine.object is not null),
    found as (
      select change.*, count(*) over (partition by change.object) as passages from wanted, lateral (
        select * from version_changes where object = wanted.object limit ${MOST_PASSAGES + 1}) change)
    select object, proof, address, action = 'create' as came, app_id as "appId", version_id as "versionId",
      coalesce(after_id, before_id) as "instanceId", version.*, holder.*,
      (select json_build_object('id', plan_id, 'revision', revision, 'outcome', outcome, 'counts', made.counts::json)
        from version_reviews review join plan_revisions made using (plan_id, revision)
        where review.version_id = found.version_id) as plan
    from found,
      lateral (select lineage, position, date_part('epoch', stored_at) * 1000 as at
        from versions where id = found.version_id limit 1) version,
      lateral (select ${permitted(actor, apps)} as visible,
          json_build_object('id', id, 'key', key, 'name', name, 'workspace', workspace, 'qualifier', qualifier) as app
        from apps where id = found.app_id limit 1) holder
    where passages <= ${MOST_PASSAGES} order by address`);
  const wasPlanned = plannedBy(runtime);
  const ends: MoveEnd[] = [];
  for (const { plan, ...passage } of rows) ends.push({ ...passage, planned: await wasPlanned(plan, passage) });
  return ends;
}

/** The moves that these versions began or ended, between apps that the reader can see. */
export async function movesIn(context: Context, versionIds: readonly string[]): Promise<AppMove[]> {
  return pairPassages(await passagesOf(context, among(sql`mine.version_id`, versionIds))).filter(
    ({ from, to }) => from.visible && to.visible && [from, to].some(({ versionId }) => versionIds.includes(versionId)),
  );
}

/** For each change of one app, the move that it is an end of, if any. */
export async function movesAt(
  context: Context,
  changes: readonly Pick<MoveEnd, "appId" | "versionId" | "address">[],
): Promise<(AppMove | undefined)[]> {
  if (changes.length === 0) return [];
  const given = sql`(mine.app_id, md5(mine.address), mine.version_id) in (
    select app_id, md5(address), version_id
    from ${columnsOf(changes, ["appId", "address", "versionId"])} as given (app_id, address, version_id))`;
  const touched = new Set((await passagesOf(context, given)).map(({ versionId }) => versionId));
  // The whole of each version is read, since what moved together is evidence too.
  const versionIds = changes.map(({ versionId }) => versionId).filter((id) => touched.has(id));
  const moves = versionIds.length > 0 ? await movesIn(context, versionIds) : [];
  return changes.map(({ versionId, address }) =>
    moves.find(({ from, to }) => [from, to].some((end) => end.versionId === versionId && end.address === address)),
  );
}
