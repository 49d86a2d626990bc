import { eq } from "drizzle-orm";
import { getApp } from "@/lib/apps/service";
import { authorizeList } from "@/lib/auth/authorize";
import type { Context } from "@/lib/runtime/context";
import { isServiceError } from "@/lib/runtime/errors";
import { loadPlanDetail, noSuchPlan, type PlanDetail } from "./store";
import { plans } from "./tables";

export { planPath } from "./links";
export { listPlans, openPlansOf, plansAwaiting } from "./list";
export { loadPackedPlan, loadPlanDiff, lockPlan, spendApprovals } from "./store";
export type { PlanDetail };

/** A plan of an app that the actor may not see is answered exactly as one that does not exist. */
export async function getPlan(context: Context, planId: string): Promise<PlanDetail> {
  const { db } = context.runtime;
  await authorizeList(context, "a plan");
  const [found] = await db.select({ appId: plans.appId }).from(plans).where(eq(plans.id, planId));
  if (!found) throw noSuchPlan();
  await getApp(context, found.appId).catch((error: unknown) => {
    throw isServiceError(error, "not-found") ? noSuchPlan() : error;
  });
  return loadPlanDetail(db, context.runtime, planId);
}
