import { eq } from "drizzle-orm";
import type { Knowledge, RawSecrets } from "@/lib/core/secrets/model";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isRevision, loadPackedPlan } from "./store";
import { planRevisions, plans } from "./tables";
import { planTasks } from "./tasks";

/** Masks an app's stored plans again with what is known now. Their meaning, and so their approvals, stay. */
export async function scrubPlansOf(
  runtime: Runtime,
  appId: string,
  knowledge: Knowledge,
  secrets: RawSecrets,
): Promise<void> {
  const { db, workers } = runtime;
  const stored = await db
    .select({ planId: planRevisions.planId, revision: planRevisions.revision })
    .from(planRevisions)
    .innerJoin(plans, eq(plans.id, planRevisions.planId))
    .where(eq(plans.appId, appId));
  for (const { planId, revision } of stored) {
    runtime.stopping.throwIfAborted();
    const packed = await loadPackedPlan(db, planId, revision);
    const scrubbed = await workers.background(planTasks.scrubStoredPlan, { packed, knowledge, secrets });
    if (scrubbed) await db.update(planRevisions).set(scrubbed).where(isRevision(planId, revision));
  }
}
