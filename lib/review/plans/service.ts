import { eq } from "drizzle-orm";
import { authorizeList } from "@/lib/access/acts/authorize";
import { isServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import { loadPlanDetail, noSuchPlan, type PlanDetail } from "./store";
import { plans } from "./tables";

export { planPath } from "./links";
export { listPlans, openPlansOf } from "./list";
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
