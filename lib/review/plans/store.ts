/** Reads of plans that check nobody's rights: the caller has authorised the app. */

import { and, asc, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { AssessedDiff } from "@/lib/core/findings/model";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { ServiceError } from "@/lib/platform/process/errors";
import { cached } from "@/lib/platform/runtime/cache";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { hasVouchedAuthor, namedAuthorIds, presumedAuthorIds } from "@/lib/review/authors/accounts";
import { type App, apps } from "@/lib/state/apps/tables";
import { unpackDiff } from "./packed-diff";
import type { Standing } from "./review-model";
import { reviews } from "./review-tables";
import { staleWrite } from "./stale-write";
import { withStandings } from "./standing";
import type { Subject } from "./subject";
import { type PlanRow, planRevisions, plans, type Revision, revisionColumns } from "./tables";

export interface PlanDetail extends Subject {
  standing: Standing;
}

export function noSuchPlan(): ServiceError {
  return new ServiceError("not-found", "There is no such plan. GET /api/v1/plans lists them.");
}

export function noSuchRevision(): ServiceError {
  return new ServiceError("not-found", "This plan has no such revision. Its timeline lists them.");
}

export function isRevision(planId: string, revision: number): SQL | undefined {
  return and(eq(planRevisions.planId, planId), eq(planRevisions.revision, revision));
}

const readSubjects = prepareRead([], () =>
  query
    .select({
      plan: plans,
      app: apps,
      revision: revisionColumns,
      named: namedAuthorIds(plans.id),
      presumed: presumedAuthorIds(plans.id),
      authorVouched: hasVouchedAuthor(plans),
      staleWrite,
    })
    .from(plans)
    .innerJoin(apps, eq(apps.id, plans.appId))
    .innerJoin(planRevisions, and(eq(planRevisions.planId, plans.id), eq(planRevisions.revision, plans.revision))),
);

/** Plans with their apps and latest revisions. */
export async function selectSubjects(
  db: Queryable,
  where: SQL | undefined,
  page?: { order: SQL[]; limit: number },
): Promise<Subject[]> {
  const order = page ? sql`${sql.join(page.order, sql`, `)} limit ${page.limit}` : asc(plans.createdAt);
  const rows = await readSubjects(db, {}, sql`where ${where ?? sql`true`} order by ${order}`);
  return rows.map(({ plan, named, presumed, ...rest }) => {
    const known = [...plan.authors, ...named];
    const presumedAuthors = presumed.filter((id) => !known.includes(id));
    return { ...rest, plan: { ...plan, authors: [...known, ...presumedAuthors] }, presumedAuthors };
  });
}

export async function loadPlanDetail(db: Queryable, runtime: Runtime, planId: string): Promise<PlanDetail> {
  const [detail] = await withStandings(db, runtime, await selectSubjects(db, eq(plans.id, planId)));
  if (!detail) throw noSuchPlan();
  return detail;
}

/** Whatever can change a plan's standing holds its row, so an apply is judged on facts that cannot move under it. */
export async function lockPlan(tx: Transaction, runtime: Runtime, planId: string): Promise<PlanDetail> {
  await tx.select({ id: plans.id }).from(plans).where(eq(plans.id, planId)).for("update");
  return loadPlanDetail(tx, runtime, planId);
}

/** The verdicts so far never count again, even for an identical re-plan. The caller has locked the plan. */
export async function spendApprovals(tx: Transaction, { plan, standing }: PlanDetail): Promise<void> {
  const unspent = and(eq(reviews.planId, plan.id), isNull(reviews.spentOn));
  for (const { id } of standing.approvers) {
    await tx
      .update(reviews)
      .set({ spentOn: plan.revision })
      .where(and(unspent, eq(reviews.userId, id)));
  }
  await tx.update(reviews).set({ spentOn: plan.revision, unused: true }).where(unspent);
}

/** Undoes `spendApprovals`, for an apply that never began. */
export async function restoreApprovals(tx: Transaction, { plan }: PlanDetail): Promise<void> {
  await tx
    .update(reviews)
    .set({ spentOn: null, unused: false })
    .where(and(eq(reviews.planId, plan.id), eq(reviews.spentOn, plan.revision)));
}

const readRevisions = prepareRead(["planId"], ({ planId }) =>
  query
    .select(revisionColumns)
    .from(planRevisions)
    .where(eq(planRevisions.planId, planId))
    .orderBy(asc(planRevisions.revision)),
);

export function listRevisions(db: Queryable, planId: string): Promise<Revision[]> {
  return readRevisions(db, { planId });
}

export async function loadRevision(db: Queryable, planId: string, revision: number): Promise<Revision> {
  const [found] = await db.select(revisionColumns).from(planRevisions).where(isRevision(planId, revision));
  if (!found) throw noSuchRevision();
  return found;
}

async function loadPacked(
  db: Queryable,
  column: "plan" | "diff",
  planId: string,
  revision: number,
): Promise<Uint8Array> {
  const [row] = await db
    .select({ packed: planRevisions[column] })
    .from(planRevisions)
    .where(isRevision(planId, revision));
  if (!row) throw noSuchRevision();
  return row.packed;
}

/** The masked `Plan`, for a worker to `unpackPlan`. */
export function loadPackedPlan(db: Queryable, planId: string, revision: number): Promise<Uint8Array> {
  return loadPacked(db, "plan", planId, revision);
}

export function loadPackedDiff(db: Queryable, planId: string, revision: number): Promise<Uint8Array> {
  return loadPacked(db, "diff", planId, revision);
}

export function loadPlanDiff(
  runtime: Runtime,
  of: { plan: PlanRow; app: App },
  revision: number,
): Promise<AssessedDiff> {
  return cached(runtime, `plan ${of.plan.id} ${revision} ${of.app.scrubsDone}`, async () =>
    unpackDiff(await loadPacked(runtime.db, "diff", of.plan.id, revision)),
  );
}
