/** The unreviewed changes that still trouble an app, as SQL over a row of `apps`. */
import { type SQL, sql } from "drizzle-orm";
import { removalId } from "@/lib/review/explanations/tables";
import type { Summary, VersionStatus, Writer } from "@/lib/state/apps/tables";

/** Only this many of the newest are looked at, so that a long history costs nothing. */
export const MOST_UNREVIEWED = 20;

export interface Unreviewed {
  count: number;
  /** This and the rest are of the newest write that removed something, or else of the newest. */
  versionId: string;
  serial: number | null;
  at: string;
  outcome: "unreviewed" | "differs";
  status: VersionStatus;
  summary: Summary | null;
  /** Whether there is a readable version before it to go back to. */
  undoable: boolean;
  writer: Writer | null;
  /** Who sent it through the HTTP backend. */
  author: string | null;
}

/**
 * The changes that count come after the app's last approved apply, or else after its first version. Buckets give
 * whole seconds, so `at` only narrows the search, and storage order decides.
 */
const start = sql`
  select coalesce(max(stored_at), '-infinity') as at, coalesce(max(position), 0) as position from (
    select stored_at, (select position from versions where id = version_id) as position from version_reviews
    where app_id = apps.id and outcome in ('as-approved', 'unverified')
    order by stored_at desc, position desc nulls last limit 1) as approved`;

function explained(changeId: SQL): SQL {
  return sql`(select true from explanations where change_id = ${changeId}) is not null`;
}

/** Rollbacks that came after the version `written`, and went back to before it. */
const rollbacksOver = sql`
  select undo.version_id from rollbacks as undo
  where undo.app_id = apps.id and undo.version_id is not null
    and (select position from versions where id = undo.to_version_id) < written.position
    and (select position from versions where id = undo.version_id) > written.position`;

/** Putting back some of what a write changed does not undo it. */
const undone = sql`(exists (${rollbacksOver} and undo.selection is null) or exists (${rollbacksOver}) and not exists (
  select from version_changes as change
  where change.version_id = written.id
    and (select mode from instances where app_id = apps.id and id = coalesce(change.after_id, change.before_id)) = 'managed'
    and change.address not in (select unnest(array[address, coalesce(previous_address, address)])
      from version_changes where version_id in (${rollbacksOver}))))`;

/** Deleting a state that held nothing lost nothing, and a deletion that was meant has had its answer. */
const quietDeletion = sql`(written.status in ('deleted', 'empty') and (
  coalesce((select resources from versions where id = written.compared_to), 0) = 0
  or written.id in (select marker_id from meant_deletions where app_id = apps.id and marker_id is not null)))`;

/** Most apps end here, after one look-up. */
const headIsAccountedFor = sql`(select outcome in ('as-approved', 'unverified', 'before-statehouse')
  from version_reviews where version_id = apps.head_id)`;

export const unreviewedWrites = sql<Unreviewed | null>`case when ${headIsAccountedFor} then null else (
  select json_build_object('count', count(*) over (), 'versionId', id, 'serial', serial, 'at', stored_at,
    'outcome', outcome, 'status', status, 'summary', summary::json, 'undoable', compared_to is not null,
    'writer', writer::json,
    'author', (select actor_name from own_writes
      where app_id = apps.id and content_digest = found.content_digest and kind = 'backend' limit 1))
  from (
    select written.id, written.serial, written.stored_at, written.status, written.summary, written.compared_to,
      written.position, written.content_digest, written.writer, review.outcome
    from (${start}) as start,
      lateral (select version_id, outcome from version_reviews
        where app_id = apps.id and outcome in ('unreviewed', 'differs') and stored_at >= start.at
          and not ${explained(sql`version_id`)}
        order by stored_at desc limit ${MOST_UNREVIEWED}) as review,
      lateral (select * from versions where id = review.version_id limit 1) as written
    where written.position > start.position and not ${quietDeletion} and not ${undone}) as found
  order by coalesce((summary::json ->> 'destroy')::int, 0) > 0 desc, position desc limit 1) end`;

/** When the newest version was last removed from the bucket, which changes the state without a write. */
export const unreviewedRemoval = sql<string | null>`case
  when apps.id in (select app_id from audit_entries where action = 'state.remove') then (
  select to_json(max(entry.at)) from audit_entries as entry
  where entry.app_id = apps.id and entry.action = 'state.remove' and not ${explained(removalId(sql`entry.seq`))}
    and entry.at > (select at from (${start}) as start)
    and not exists (select from rollbacks where app_id = apps.id and version_id is not null and created_at > entry.at)
    and not exists (select from meant_deletions where app_id = apps.id and at > entry.at)) end`;
