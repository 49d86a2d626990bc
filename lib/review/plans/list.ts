import { and, arrayOverlaps, desc, eq, ilike, isNotNull, isNull, not, or, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import { permitted } from "@/lib/access/acts/visible";
import type { Actor } from "@/lib/core/permissions/access";
import { pullRequestNumber } from "@/lib/core/repository/pull-request";
import { among } from "@/lib/platform/db/columns";
import { query, read } from "@/lib/platform/db/reads";
import { decodeCursor, type Page, pageQuery, toPage } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { authoredBy } from "@/lib/review/authors/accounts";
import { APP_NAMED, idsOfAppsNamed } from "@/lib/state/apps/named";
import { labelOfApp } from "@/lib/state/apps/namesakes";
import { visibleApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import { type InboxView, inboxViews, type PlanStatus, planStatuses } from "./model";
import { withStandings } from "./standing";
import { type PlanDetail, selectSubjects } from "./store";
import { planRevisions, plans } from "./tables";
import { unmetNeeds } from "./unmet-needs";

export const planFilter = pageQuery.extend({
  view: z.enum(inboxViews).optional().describe("`waiting` is for your review; `active` is neither closed nor applied."),
  app: z.string().optional().describe(APP_NAMED),
  status: z.enum(planStatuses).optional(),
  sha256: z.string().toLowerCase().optional().describe("Plans with a revision made from this plan file."),
  ref: z.string().optional(),
  q: z
    .string()
    .optional()
    .describe("Text in the title, author, repository, ref or app's key, or a pull request's number."),
});

export type PlanFilter = Partial<z.infer<typeof planFilter>> & { appId?: string; fileSha256?: string };

const unapplied = and(isNull(plans.closedAt), isNull(plans.applyState));
const onHead = sql`(${planRevisions.base} <> 'mismatch' and ${planRevisions.baseVersionId} is not distinct from ${apps.headId} and ${plans.outdatedBy} is null)`;
const inReview = and(unapplied, onHead);

/** Narrows in SQL as far as it can. The three statuses that rest on verdicts are told apart afterwards. */
function couldHave(status: PlanStatus): SQL | undefined {
  if (status === "closed") return isNotNull(plans.closedAt);
  if (status === "stale") return and(unapplied, not(onHead));
  if (status === "applying" || status === "applied" || status === "failed")
    return and(isNull(plans.closedAt), eq(plans.applyState, status));
  return inReview;
}

function inView(view: InboxView, actor: Actor): SQL | undefined {
  const mine = sql`(${arrayOverlaps(plans.authors, [actor.id])} or ${authoredBy(plans.id, actor.id)})`;
  switch (view) {
    case "waiting":
      return and(inReview, not(mine), not(planRevisions.errored), permitted(actor, apps, "review"));
    case "mine":
      return mine;
    case "active":
      return and(
        isNull(plans.closedAt),
        sql`${plans.applyState} is distinct from 'applied'`,
        not(planRevisions.noChanges),
      );
    case "applied":
      return and(couldHave("applied"), not(planRevisions.noChanges));
    case "all":
      return undefined;
  }
}

/** Those who cannot give what is left to give are not kept waiting on. */
function awaits({ standing }: PlanDetail, actor: Actor): boolean {
  if (standing.status !== "open" || standing.lacks.includes("failed-check")) return false;
  const unmet = unmetNeeds(standing);
  if (unmet.some(({ candidates }) => candidates.some(({ id }) => id === actor.id))) return true;
  const reviewed = standing.verdicts.some(({ id, lapsed }) => id === actor.id && lapsed === null);
  return !reviewed && standing.approvers.length + Math.min(unmet.length, 1) < standing.approvalsNeeded;
}

function mentions(text: string): SQL | undefined {
  const pattern = `%${text.replace(/[\\%_]/g, "\\$&")}%`;
  const number = pullRequestNumber(text);
  return or(
    ...[plans.title, plans.author, plans.ref, apps.key, labelOfApp].map((column) => ilike(column, pattern)),
    sql`${plans.changeSetId} in (select id from change_sets where repository ilike ${pattern})`,
    number === null
      ? undefined
      : sql`${plans.changeSetId} in (select id from change_sets where pull_request = ${number})`,
  );
}

/** Over plans joined to their apps and latest revisions. What it lets through must still pass `passes`. */
export async function conditionOf(context: Context, filter: PlanFilter): Promise<SQL | undefined> {
  const { view, status, ref, q, app, appId, sha256 = filter.fileSha256 } = filter;
  return and(
    visibleApps(context),
    view && inView(view, context.actor),
    status && couldHave(status),
    appId === undefined ? undefined : eq(plans.appId, appId),
    app === undefined ? undefined : among(plans.appId, await idsOfAppsNamed(context, app)),
    ref === undefined ? undefined : sql`${plans.ref} = ${ref}`,
    sha256 === undefined
      ? undefined
      : sql`${plans.id} in (select made.plan_id from plan_revisions as made where made.file_sha256 = ${sha256})`,
    q ? mentions(q) : undefined,
  );
}

export type Position = [updatedAt: string, id: string];

function positionOf({ plan }: PlanDetail): Position {
  return [plan.updatedAt.toISOString(), plan.id];
}

const LEAST_PER_READ = 250;
/** Where few plans pass a filter, each further read is this much larger, so that there are few. */
export const GROWTH_PER_READ = 5;

export function passes({ status, view }: PlanFilter, actor: Actor, detail: PlanDetail): boolean {
  return (!status || detail.standing.status === status) && (view !== "waiting" || awaits(detail, actor));
}

export function rowsPerRead({ limit = 100, status, view }: PlanFilter): number {
  return status || view === "waiting" ? Math.max(limit + 1, LEAST_PER_READ) : limit + 1;
}

export function positionIn({ cursor }: PlanFilter): Position | undefined {
  return decodeCursor<Position>(cursor, z.tuple([z.iso.datetime(), z.string().regex(/^\w+$/)]));
}

/** The most recently active first. */
export async function listPlans(context: Context, filter: PlanFilter = {}): Promise<Page<PlanDetail>> {
  await authorizeList(context, "the plans");
  const { runtime, actor } = context;
  const { limit = 100 } = filter;
  const condition = await conditionOf(context, filter);
  const page = { order: [desc(plans.updatedAt), desc(plans.id)], limit: rowsPerRead(filter) };
  const found: PlanDetail[] = [];
  let after = positionIn(filter);
  do {
    const older = after && sql`(${plans.updatedAt}, ${plans.id}) < (${after[0]}::timestamptz, ${after[1]})`;
    const details = await withStandings(
      runtime.db,
      runtime,
      await selectSubjects(runtime.db, and(condition, older), page),
    );
    found.push(...details.filter((detail) => passes(filter, actor, detail)));
    const last = details[page.limit - 1];
    after = last && positionOf(last);
    page.limit *= GROWTH_PER_READ;
  } while (after && found.length <= limit);
  return toPage(found, limit, positionOf);
}

/** Differs whenever a plan that the actor can see has changed, so that a list knows to refresh. */
export async function plansActivity(context: Context): Promise<{ stamp: string }> {
  await authorizeList(context, "the plans");
  const [newest] = await read(
    context.runtime.db,
    query
      .select({ id: plans.id, at: plans.updatedAt })
      .from(plans)
      .innerJoin(apps, eq(apps.id, plans.appId))
      .where(visibleApps(context))
      .orderBy(desc(plans.updatedAt))
      .limit(1),
  );
  return { stamp: newest ? `${newest.id} ${newest.at.getTime()}` : "" };
}

/** The plans that a new version of this app would make stale. The caller has authorised the app. */
export async function openPlansOf(runtime: Runtime, appId: string): Promise<PlanDetail[]> {
  return withStandings(runtime.db, runtime, await selectSubjects(runtime.db, and(eq(plans.appId, appId), inReview)));
}

export interface AppChoice {
  id: string;
  label: string;
}

/** The apps that the actor may submit a plan for. */
export async function appsTakingPlans(context: Context): Promise<AppChoice[]> {
  return read(
    context.runtime.db,
    query
      .select({ id: apps.id, label: labelOfApp })
      .from(apps)
      .where(and(visibleApps(context), permitted(context.actor, apps, "plan:submit")))
      .orderBy(apps.name, apps.workspace, apps.qualifier),
  );
}
