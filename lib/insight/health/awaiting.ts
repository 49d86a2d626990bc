/** The first few reviews that wait for someone, at a cost that does not grow with the plans that are open. */

import { and, desc, not, type SQL, sql } from "drizzle-orm";
import type { Counts } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { firstInWords, plural } from "@/lib/core/text/words";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import { shortName } from "@/lib/review/change-sets/titles";
import { changeSetPath } from "@/lib/review/membership/links";
import type { ChangeSetRow } from "@/lib/review/membership/tables";
import { changedOutputs } from "@/lib/review/plans/effect";
import { planPath } from "@/lib/review/plans/links";
import { conditionOf, passes } from "@/lib/review/plans/list";
import { withStandings } from "@/lib/review/plans/standing";
import { type PlanDetail, selectSubjects } from "@/lib/review/plans/store";
import { planRevisions, plans } from "@/lib/review/plans/tables";
import { labelOfApp } from "@/lib/state/apps/namesakes";
import { visibleApps } from "@/lib/state/apps/service";

const SHOWN = 4;
/** Of the newest so many plans that could wait, so many are judged, and of one change set no more than a few. */
const NEWEST = 250;
const JUDGED = 24;
const JUDGED_OF_SET = 3;

const WAITING = { view: "waiting" } as const;

export interface AwaitedReview {
  href: string;
  title: string;
  /** Its app, or its pull request and apps. */
  about: string;
  counts: Counts;
  /** Of a single plan. */
  outputs?: number;
  highFindings: number;
  activeAt: Date;
}

export interface Awaiting {
  reviews: AwaitedReview[];
  /** There are more, or some plans were not judged. */
  more: boolean;
}

type SetSummary = Pick<ChangeSetRow, "id" | "ref" | "pullRequest"> &
  Pick<AwaitedReview, "title" | "counts" | "highFindings"> & { apps: number; changing: number; labels: string[] };

const liveVerdicts = sql`select user_id from reviews
  where plan_id = ${plans.id} and revision >= ${planRevisions.sameSince} and not withdrawn and spent_on is null`;

/** Plans that nobody has judged go first, or those that wait only for their apply could crowd them out. */
function likeliest(condition: SQL | undefined, actorId: string): SQL {
  const latest = sql`from plan_revisions where plan_id = plans.id and revision = plans.revision`;
  // As a subquery and not a join, it has the planner walk the index from the newest, and stop at the limit.
  const couldWait = sql`(select true from apps, plan_revisions
    where apps.id = plans.app_id and plan_revisions.plan_id = plans.id and plan_revisions.revision = plans.revision
      and ${and(condition, not(planRevisions.noChanges))} and ${actorId} not in (${liveVerdicts})
      and not exists (select from plan_checks
        where plan_id = plans.id and revision = plans.revision and failed > 0 and waiver_id is null))`;
  return sql`${plans.id} = any(array(
    select id from (
      select *, row_number() over (partition by item order by verdicts, updated_at desc) as nth from (
        select id, updated_at, coalesce(change_set_id, id) as item,
          (select (select count(*) from (${liveVerdicts}) as given) ${latest}) as verdicts
        from plans where closed_at is null and apply_state is null and ${couldWait}
        order by updated_at desc, id desc limit ${NEWEST}) as newest) as ranked
    where nth <= ${JUDGED_OF_SET} order by verdicts > 0, updated_at desc limit ${JUDGED}))`;
}

/** Of the plans in each that the reader may see. */
async function summariseSets(context: Context, ids: string[]): Promise<Map<string, SetSummary>> {
  if (ids.length === 0) return new Map();
  const totals = ["add", "change", "destroy", "import", "forget"].map((name) =>
    sql.raw(`'${name}', coalesce(sum((made.counts::json ->> '${name}')::int), 0)`),
  );
  const { rows } = await context.runtime.db.execute<SetSummary>(sql`
    select change_sets.id, change_sets.ref, change_sets.pull_request as "pullRequest",
      (array_agg(plans.title order by made.created_at desc))[1] as title,
      json_build_object(${sql.join(totals, sql`, `)}) as counts,
      sum((made.finding_counts::json ->> 'high')::int)::int as "highFindings",
      count(*)::int as apps, (count(*) filter (where not made.no_changes))::int as changing,
      (array_agg(${labelOfApp} order by apps.name, apps.workspace) filter (where not made.no_changes))[1:3] as labels
    from change_sets join plans on plans.change_set_id = change_sets.id and plans.member
      join apps on apps.id = plans.app_id
      join plan_revisions as made on made.plan_id = plans.id and made.revision = plans.revision
    where ${among(sql`change_sets.id`, ids)} and ${visibleApps(context)}
    group by change_sets.id having count(*) > 1`);
  return new Map(rows.map((row) => [row.id, row]));
}

function ofPlan(detail: PlanDetail): AwaitedReview {
  const { plan, app, revision } = detail;
  const { counts, findingCounts } = revision;
  const { id, title, updatedAt: activeAt } = plan;
  return {
    href: planPath(id),
    title,
    about: appLabel(app),
    counts,
    outputs: changedOutputs([detail]),
    highFindings: findingCounts.high,
    activeAt,
  };
}

function ofSet(set: SetSummary, activeAt: Date): AwaitedReview {
  const { id, title, apps, changing, labels, counts, highFindings } = set;
  const howMany = changing < apps ? `${changing} of ${apps} apps` : plural(apps, "app");
  return {
    href: changeSetPath(id),
    title: title && title !== set.ref ? title : shortName(set),
    about: `${shortName(set)} · ${howMany}: ${firstInWords(labels ?? [], changing)}`,
    ...{ counts, highFindings, activeAt },
  };
}

/** The most recently active first. A change set is one item. */
export async function listAwaiting(context: Context): Promise<Awaiting> {
  const { runtime, actor } = context;
  if (!can(actor, "review", "any")) return { reviews: [], more: false };
  const candidates = likeliest(await conditionOf(context, WAITING), actor.id);
  const subjects = await selectSubjects(runtime.db, candidates, { order: [desc(plans.updatedAt)], limit: JUDGED });
  const waiting = (await withStandings(runtime.db, runtime, subjects)).filter((plan) => passes(WAITING, actor, plan));
  const items = [...groupBy(waiting, ({ plan }) => plan.changeSetId ?? plan.id).values()];
  const shown = items.slice(0, SHOWN).flatMap(([newest]) => newest ?? []);
  const sets = await summariseSets(
    context,
    shown.flatMap(({ plan }) => plan.changeSetId ?? []),
  );
  return {
    reviews: shown.map((detail) => {
      const set = sets.get(detail.plan.changeSetId ?? "");
      return set ? ofSet(set, detail.plan.updatedAt) : ofPlan(detail);
    }),
    more: items.length > SHOWN || subjects.length === JUDGED,
  };
}
