import { eq } from "drizzle-orm";
import { authorizeList } from "@/lib/access/acts/authorize";
import type { Context } from "@/lib/platform/runtime/context";
import { maySeeApp } from "@/lib/state/apps/service";
import { withStandings } from "./standing";
import { noSuchPlan, type PlanDetail, selectSubjects } from "./store";
import type { Subject } from "./subject";
import { plans } from "./tables";

export { planPath } from "./links";
export { listPlans, openPlansOf } from "./list";
export { loadPackedPlan, loadPlanDiff, lockPlan, spendApprovals } from "./store";
export type { PlanDetail };

/** A plan of an app that the actor may not see is answered exactly as one that does not exist. */
export async function getSubject(context: Context, planId: string): Promise<Subject> {
  await authorizeList(context, "a plan");
  const [subject] = await selectSubjects(context.runtime.db, eq(plans.id, planId));
  if (!subject || !(await maySeeApp(context, subject.app))) throw noSuchPlan();
  return subject;
}

/** The same, with its standing. */
export async function getPlan(context: Context, planId: string): Promise<PlanDetail> {
  const [detail] = await withStandings(context.runtime.db, context.runtime, [await getSubject(context, planId)]);
  return detail as PlanDetail;
}
