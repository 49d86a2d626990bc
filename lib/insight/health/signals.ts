/** What an app's health rests on, as SQL over a row of `apps`. Nothing is stored, so nothing can be out of date. */
import { type SQL, sql } from "drizzle-orm";
import type { Finding } from "@/lib/core/findings/model";
import { managedIn } from "@/lib/state/apps/departures";
import type { LockHolder } from "@/lib/state/apps/tables";
import { type Unreviewed, unreviewedRemoval, unreviewedWrites } from "./unreviewed";

/** Times are ISO text, as they come out of JSON. */
export interface Signals {
  deletion?: Deletion | null;
  failure?: { planId: string; at: string; error: string | null } | null;
  unreviewed?: Unreviewed | null;
  removedAt?: string | null;
  drift?: Drift | null;
  lock?: { holder: LockHolder; since: string } | null;
  /** When the HTTP backend last refused a write that nobody has dealt with. */
  refusedAt?: string | null;
  /** Sync has not judged its head yet, or cannot fetch its versions. */
  unread?: { problem: string | null } | null;
}

/** Of a state that held managed resources. */
export interface Deletion {
  stateId: string;
  serial: number | null;
  resources: number;
  /** The bucket still has that version. */
  restorable: boolean;
  meant: { by: string; at: string; reason: string } | null;
}

export interface Drift {
  drifted: boolean;
  /** This and `since` are null while no check has told anything. */
  checkedAt: string | null;
  since: string | null;
  overdue: boolean;
  incomplete: boolean;
  outside: number;
  /** Attributes whose drift someone has accepted. */
  accepted: number;
  severity: Finding["severity"] | null;
}

export const deletion = sql<Deletion | null>`case when apps.head_id is distinct from apps.state_id then (
  select json_build_object('stateId', state.id, 'serial', state.serial, 'resources', state.resources,
    'restorable', not state.gone,
    'meant', (select json_build_object('by', actor_name, 'at', at, 'reason', reason) from meant_deletions
      where app_id = apps.id and state_id = state.id and (apps.head_id is null or marker_id = apps.head_id)))
  from versions as state
  where state.id = apps.state_id and state.resources > 0
    and coalesce((select status from versions where id = apps.head_id), 'deleted') in ('deleted', 'empty')
    and exists (${managedIn(sql`apps.id`, sql`state.id`)})) end`;

/** A pull request that is closed closes its plans too, and that is nobody's answer to a failure. */
const failure = sql`(
  select json_build_object('planId', plan_id, 'at', ended_at, 'error', coalesce(first_error, problem))
  from (select * from applies where app_id = apps.id and state in ('succeeded', 'failed', 'lost')
    order by started_at desc limit 1) as latest
  where case when state = 'succeeded' then false else
    (select closed_at is null or closed_by_set from plans where id = latest.plan_id)
    and not exists (select from version_reviews
      where app_id = apps.id and outcome in ('as-approved', 'unverified') and apply_id is null
        and stored_at >= date_trunc('second', latest.started_at)
        and version_id is distinct from latest.base_version_id) end)`;

function driftWhere(condition: SQL): SQL<Drift | null> {
  return sql`(
    select json_build_object('drifted', drifted, 'checkedAt', checked_at, 'since', since, 'outside', outside,
      'accepted', accepted, 'severity', severity,
      'overdue', coalesce(due_at < now(), false), 'incomplete', problem is not null)
    from drift_checks where app_id = apps.id and ${condition})`;
}

export const lastDriftCheck = driftWhere(sql`true`);

const lock = sql`(
  select json_build_object('holder', holder::json, 'since', since) from locks
  where source_id = apps.source_id and key = apps.key order by since limit 1)`;

const unread = sql`case when apps.problem is not null
  or (apps.work > 0 and (select not settled from versions where id = apps.head_id))
  then json_build_object('problem', apps.problem) end`;

const refusedAt = sql`(select to_json(max(at)) from refused_writes where app_id = apps.id and dismissed_at is null)`;

function signalsWith(drift: SQL): SQL {
  return sql`${deletion} as deletion, ${failure} as failure, ${unreviewedWrites} as unreviewed,
    ${unreviewedRemoval} as "removedAt", ${drift} as drift, ${lock} as lock, ${unread} as unread,
    ${refusedAt} as "refusedAt"`;
}

export const signals = sql<Signals>`(select to_json(own) from (select ${signalsWith(lastDriftCheck)}) as own)`;

/**
 * The apps that meet a condition, in a form that the planner takes for a handful. Told of thousands, it would compile
 * the signals to machine code first, which takes many times as long as working them out.
 */
export function eachApp(which: SQL): SQL {
  return sql`apps.id = any(array(select apps.id from apps where ${which}))`;
}

/** Of those among the apps that have anything amiss. A clean drift check is left out. */
export function signalsOfAll(which: SQL): SQL<(Signals & { id: string })[]> {
  const amiss = signalsWith(driftWhere(sql`(drifted or due_at < now() or problem is not null)`));
  // Without `offset 0`, each signal would be worked out once for the condition and again for the answer.
  return sql`(select coalesce(json_agg(found), '[]')
    from (select apps.id, ${amiss} from apps where ${eachApp(which)} offset 0) as found
    where coalesce(deletion, failure, unreviewed, "removedAt", drift, lock, unread, "refusedAt") is not null)`;
}

export const failingSources = sql<string[]>`array(select id from sources where problem is not null)`;
