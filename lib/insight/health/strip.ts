/** What every tab of an app says of it. */
import { eq, sql } from "drizzle-orm";
import { isOwner, ownersOf } from "@/lib/access/owners/ownership";
import type { Ownership } from "@/lib/access/owners/tables";
import { can } from "@/lib/core/permissions/access";
import type { Database } from "@/lib/platform/db/database";
import type { Context } from "@/lib/platform/runtime/context";
import type { Apply } from "@/lib/review/gate/tables";
import { type Departures, departuresIn, missingFrom, readDepartures } from "@/lib/state/apps/departures";
import type { AppDetail } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import type { Profile } from "@/lib/state/profile/service";
import { healthOf, judgedOf } from "./judge";
import type { Health } from "./model";
import { failingSources, type Signals, signals } from "./signals";

/** Open plans are counted up to this many. */
export const MOST_PLANS = 100;

export interface LastApply {
  planId: string;
  state: Exclude<Apply["state"], "not-run">;
  at: string;
  /** Null where it was recognised by the state that it wrote. */
  by: string | null;
}

export interface Strip {
  health: Health;
  signals: Signals;
  /** What its deletion or its unreviewed write took out of the state. */
  left: Departures | null;
  profile: Profile;
  /** Null if no plan has ever been sent for it. `open` includes the stale. */
  plans: { open: number; stale: number } | null;
  lastApply: LastApply | null;
}

const plans = sql<Strip["plans"]>`case when exists (select from plans where app_id = apps.id) then (
  select json_build_object('open', count(*), 'stale', count(*) filter (where stale)) from (
    select made.base = 'mismatch' or made.base_version_id is distinct from apps.head_id
      or plan.outdated_by is not null as stale
    from plans as plan join plan_revisions as made on made.plan_id = plan.id and made.revision = plan.revision
    where plan.app_id = apps.id and plan.closed_at is null and plan.apply_state is null and not made.no_changes
    limit ${MOST_PLANS}) as unfinished) end`;

const lastApply = sql<(Omit<LastApply, "by"> & { actor: Apply["actor"] | null }) | null>`(
  select json_build_object('planId', plan_id, 'state', state, 'at', at, 'actor', actor::json) from (
    (select plan_id, state, coalesce(ended_at, started_at) as at, actor from applies
      where app_id = apps.id and state <> 'not-run' order by started_at desc limit 1)
    union all
    (select plan_id, 'succeeded', stored_at, null from version_reviews
      where app_id = apps.id and around_gate and outcome in ('as-approved', 'unverified')
      order by stored_at desc limit 1)) as either
  order by at desc limit 1)`;

const profileParts = {
  texts: sql<Pick<Profile, "description" | "links"> | null>`(
    select json_build_object('description', description, 'links', links::json) from app_profiles where app_id = apps.id)`,
  ownerships: sql<Ownership[]>`(select coalesce(json_agg(ownerships order by pattern), '[]') from ownerships)`,
  people: sql<Profile["owners"]["people"]>`(
    select coalesce(json_agg(json_build_object('id', id, 'email', email, 'name', name) order by name, email), '[]')
    from users where disabled_at is null and id in (select unnest(people) from ownerships))`,
};

/** A second query, only for an app that has lost something. */
async function leftBy(db: Database, appId: string, { deletion, unreviewed }: Signals): Promise<Departures | null> {
  const left = deletion
    ? !deletion.meant && missingFrom(appId, deletion.stateId, null)
    : unreviewed && unreviewed.summary?.destroy !== 0 && departuresIn(sql`array[${unreviewed.versionId}]`);
  return left ? readDepartures(db, left) : null;
}

/** The caller has authorised the app. */
export async function stripOf({ runtime, actor }: Context, detail: AppDetail): Promise<Strip> {
  const { app } = detail;
  const [row] = await runtime.db
    .select({ signals, plans, lastApply, failing: failingSources, ...profileParts })
    .from(apps)
    .where(eq(apps.id, app.id));
  const { signals: own = {}, lastApply: apply, ownerships = [], people = [], failing = [] } = row ?? {};
  const owners = ownersOf(ownerships, app);
  return {
    health: healthOf(judgedOf(detail), own, failing),
    signals: own,
    left: await leftBy(runtime.db, app.id, own),
    profile: {
      ...(row?.texts ?? { description: "", links: [] }),
      owners: { people: people.filter(({ id }) => owners.people.includes(id)), groups: owners.groups },
      canEdit: can(actor, "admin") || isOwner(owners, actor),
    },
    plans: row?.plans ?? null,
    lastApply: apply ? { planId: apply.planId, state: apply.state, at: apply.at, by: apply.actor?.name ?? null } : null,
  };
}
