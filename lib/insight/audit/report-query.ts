/** The report's rows as the database has them. */
import { and, asc, count, type SQL, sql } from "drizzle-orm";
import { tokens, users } from "@/lib/access/auth/tables";
import { type Actor, adminTokenActor } from "@/lib/core/permissions/access";
import { EXTERNAL_SOURCE } from "@/lib/core/terraform/external-state";
import type { Context } from "@/lib/platform/runtime/context";
import { type ReviewOutcome, reviewOutcomes } from "@/lib/review/attribution/outcomes";
import { versionReviews } from "@/lib/review/attribution/tables";
import type { CheckRow } from "@/lib/review/check-results/tables";
import { explanations, removalId } from "@/lib/review/explanations/tables";
import { isRemoval, SAME_WRITE_SECONDS } from "@/lib/review/explanations/unreviewed";
import { applies } from "@/lib/review/gate/tables";
import { changeSets } from "@/lib/review/membership/tables";
import { planRevisions, plans } from "@/lib/review/plans/tables";
import { labelOfApp } from "@/lib/state/apps/namesakes";
import { apps, ownWrites, versions } from "@/lib/state/apps/tables";
import { rollbacks } from "@/lib/writes/rollback/tables";
import type { Change } from "./change";
import { endOf } from "./period";
import { appsIn, type Scope } from "./report-scope";

const outcome = sql<ReviewOutcome>`coalesce(${versionReviews.outcome}, written.outcome, 'unreviewed')`;
const concern = sql`case ${outcome} when 'unreviewed' then 0 when 'differs' then 1 else 2 end`;
const isReviewed = sql`${versionReviews.versionId} = written.id`;
const isExplained = sql`${explanations.changeId} = written.id and ${outcome} = 'unreviewed'`;
const isApp = sql`${apps.id} = written.app_id`;
const planId = sql<string | null>`coalesce(${versionReviews.planId}, ${applies.planId})`;
const revision = sql<number | null>`coalesce(${versionReviews.revision}, ${applies.revision})`;

/** The same bytes put back later are someone else's doing. */
const isOwnWrite = sql`${ownWrites.appId} = written.app_id and ${ownWrites.contentDigest} = ${versions.contentDigest}
  and abs(extract(epoch from ${ownWrites.at} - written.stored_at)) < ${SAME_WRITE_SECONDS}`;

const ownWriterKind = sql<Actor["kind"]>`case
  when exists (select from ${users} where ${users.id} = ${ownWrites.actorId}) then 'user'
  when exists (select from ${tokens} where ${tokens.id} = ${ownWrites.actorId}) then 'token'
  when ${ownWrites.actorId} = ${adminTokenActor.id} then 'token'
  else 'system' end`;

/** By content too, for a rollback whose version was not yet noted. */
const isItsRollback = sql`${rollbacks.id} = case when ${outcome} = 'rollback' then (
  select done.id from rollbacks as done
  where done.app_id = written.app_id and done.status = 'done'
    and (done.version_id = written.id or done.version_id is null and done.content_digest = ${versions.contentDigest})
  order by done.created_at desc limit 1) end`;

const confirmedAt = sql<Date | null>`case when ${rollbacks.confirmer} is not null then (
  select min(at) from audit_entries
  where app_id = written.app_id and action = 'rollback.confirm' and outcome = 'ok' and at >= ${rollbacks.createdAt}
    and strpos(details, ${rollbacks.id}) > 0) end`.mapWith(rollbacks.createdAt);

export interface GivenApproval {
  /** Then, and today. */
  emails: (string | null)[];
  at: string;
}

/** The one that the apply used up comes first, then the latest before the write. */
const approvals = sql<GivenApproval[] | null>`(
  select json_agg(json_build_object('emails', array[given.email, giver.email], 'at', given.created_at)
    order by given.spent_on is distinct from ${revision}, given.created_at > written.stored_at, given.created_at desc)
  from reviews as given left join users as giver on giver.id = given.user_id
  where given.plan_id = ${planId} and given.revision <= ${revision} and given.verdict = 'approve')`;

export interface RunCheck extends Pick<CheckRow, "name" | "failed" | "warned" | "waiverId"> {
  waiver: Omit<Change["waivers"][number], "check">;
}

const checks = sql<RunCheck[] | null>`(
  select json_agg(json_build_object('name', run.name, 'failed', run.failed, 'warned', run.warned, 'waiverId', run.waiver_id,
    'waiver', json_build_object('by', given.email, 'reason', given.reason, 'at', given.created_at)) order by run.name)
  from plan_checks as run left join check_waivers as given on given.id = run.waiver_id
  where run.plan_id = ${planId} and run.revision = ${revision})`;

/** A plan's own `author` is its latest revision's. */
const author = sql<string | null>`coalesce(${versionReviews.planAuthor},
  case when ${plans.revision} = ${revision} then ${plans.author} end,
  (select name from revision_authors where plan_id = ${planId} and revision = ${revision} and position = 0),
  ${planRevisions.uploader})`;

/**
 * Reviews outlive the index, so they add the versions that it no longer has. An external app has only applies, and a
 * removed head only its audit entry.
 */
function writtenIn({ from, to }: Scope): SQL {
  const period = sql`between ${new Date(from).toISOString()} and ${endOf(to).toISOString()}`;
  return sql`(
    select id, app_id, stored_at, position, null as outcome, null as removed, null as details
    from versions where stored_at ${period}
    union all
    select version_id, app_id, stored_at, 0, null, null, null from version_reviews
    where stored_at ${period} and not exists (select from versions where id = version_id)
    union all
    select id, app_id, stored_at, 0, case state when 'succeeded' then 'unverified' else 'apply-failed' end, null, null
    from (select id, app_id, state, date_trunc('milliseconds', ended_at) as stored_at from applies) ended
    where stored_at ${period} and state in ('succeeded', 'failed', 'lost')
      and app_id in (select id from apps where source_id = ${EXTERNAL_SOURCE})
    union all
    select ${removalId(sql`seq`)}, app_id, at, 0, null, coalesce(subject_label, 'a version'), details from audit_entries
    where ${isRemoval} and at ${period}
  ) written`;
}

export interface Totals {
  counts: Record<ReviewOutcome, number>;
  /** They add up to `counts.unreviewed`. */
  unreviewed: { unexplained: number; explained: number; signedOff: number };
  removals: number;
}

export async function countChanges(context: Context, scope: Scope): Promise<Totals> {
  const rows = await context.runtime.db
    .select({
      outcome,
      total: count(),
      explained: count(explanations.changeId),
      signedOff: count(explanations.signedOffAt),
      removals: count(sql`written.removed`),
    })
    .from(writtenIn(scope))
    .innerJoin(apps, isApp)
    .leftJoin(versionReviews, isReviewed)
    .leftJoin(explanations, isExplained)
    .where(appsIn(context, scope))
    .groupBy(outcome);
  const of = (name: ReviewOutcome): Partial<(typeof rows)[number]> => rows.find((row) => row.outcome === name) ?? {};
  const { total = 0, explained = 0, signedOff = 0, removals = 0 } = of("unreviewed");
  return {
    counts: Object.fromEntries(reviewOutcomes.map((name) => [name, of(name).total ?? 0])) as Totals["counts"],
    unreviewed: { unexplained: total - explained, explained: explained - signedOff, signedOff },
    removals,
  };
}

/** `offset` reads in the report's order, unreviewed first. `after` reads by time, which no new review can disturb. */
export type Start = { offset: number } | { after: Change | undefined };

export function selectChanges(context: Context, scope: Scope, start: Start, limit: number) {
  const after = "after" in start ? start.after : undefined;
  const order = "offset" in start ? [concern, sql`written.stored_at`, sql`written.position`] : [sql`written.stored_at`];
  return context.runtime.db
    .select({
      id: sql<string>`written.id`,
      storedAt: sql`written.stored_at`.mapWith(versions.storedAt),
      removed: sql<string | null>`written.removed`,
      removalDetails: sql<string | null>`written.details`,
      outcome,
      app: { id: apps.id, key: apps.key, name: apps.name, label: labelOfApp, sourceId: apps.sourceId },
      version: { status: versions.status, serial: versions.serial, summary: versions.summary, writer: versions.writer },
      review: {
        approvers: versionReviews.approvers,
        planTitle: versionReviews.planTitle,
        aroundGate: versionReviews.aroundGate,
      },
      planId,
      revision,
      author,
      plan: { title: plans.title, ref: plans.ref, pullRequest: plans.pullRequest },
      pullRequestNumber: changeSets.pullRequest,
      submitted: { revision: planRevisions.revision, commit: planRevisions.commit, ciUrl: planRevisions.ciUrl },
      gated: { approvers: applies.approvers, actor: applies.actor, startedAt: applies.startedAt },
      own: { actorName: ownWrites.actorName, reason: ownWrites.reason },
      ownWriterKind,
      rollback: {
        id: rollbacks.id,
        to: rollbacks.toLabel,
        restored: rollbacks.restoredCount,
        reason: rollbacks.reason,
        requester: rollbacks.requester,
        confirmer: rollbacks.confirmer,
        createdAt: rollbacks.createdAt,
      },
      confirmedAt,
      approvals,
      checks,
      explanation: explanations,
    })
    .from(writtenIn({ ...scope, from: after?.storedAt ?? scope.from }))
    .innerJoin(apps, isApp)
    .leftJoin(versions, sql`${versions.id} = written.id`)
    .leftJoin(versionReviews, isReviewed)
    .leftJoin(explanations, isExplained)
    .leftJoin(applies, sql`${applies.id} = coalesce(${versionReviews.applyId}, written.id)`)
    .leftJoin(plans, sql`${plans.id} = ${planId}`)
    .leftJoin(planRevisions, sql`${planRevisions.planId} = ${planId} and ${planRevisions.revision} = ${revision}`)
    .leftJoin(changeSets, sql`${changeSets.id} = ${plans.changeSetId}`)
    .leftJoin(ownWrites, isOwnWrite)
    .leftJoin(rollbacks, isItsRollback)
    .where(
      and(
        appsIn(context, scope),
        after && sql`(written.stored_at, written.id) > (${after.storedAt}::timestamptz, ${after.id})`,
      ),
    )
    .orderBy(...order, asc(sql`written.id`))
    .offset("offset" in start ? start.offset : 0)
    .limit(limit);
}

export type ChangeRow = Awaited<ReturnType<typeof selectChanges>>[number];
