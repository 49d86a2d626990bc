/** A plan that changes nothing goes through the gate without the tool being run. */
import { eq } from "drizzle-orm";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { requireOwnPlan } from "@/lib/review/membership/own-repository";
import { about } from "@/lib/review/plans/acts";
import { getPlan, lockPlan, type PlanDetail } from "@/lib/review/plans/service";
import { loadPlanDetail } from "@/lib/review/plans/store";
import { addPlanEvent, plans } from "@/lib/review/plans/tables";
import { isCurrentFile, SUPERSEDED } from "./clearance";
import { readHead } from "./head";
import { requireApproved, requireItsTurn } from "./turn";

export async function passEmptyPlan(context: Context, planId: string, sha256: string): Promise<PlanDetail> {
  const { runtime, actor } = context;
  const found = await getPlan(context, planId);
  const act = { ...about(found), action: "plan.pass", attempt: "pass {subject} for {app} as changing nothing" };
  return perform(context, { ...act, permission: "plan:apply" }, async () => {
    await readHead(runtime, found, "Nothing was applied");
    return runtime.db.transaction(async (tx) => {
      const detail = await lockPlan(tx, runtime, planId);
      await requireOwnPlan(tx, actor, detail.plan);
      if (!(await isCurrentFile(tx, detail, sha256))) throw new ServiceError("conflict", SUPERSEDED, "other-file");
      if (!detail.revision.noChanges)
        throw new ServiceError("conflict", "This plan has changes, so it must be applied.", "has-changes");
      if (detail.standing.status === "applied") return nothingDone(detail);
      requireApproved(context, detail);
      await requireItsTurn(tx, context, detail);
      await tx.update(plans).set({ applyState: "applied" }).where(eq(plans.id, planId));
      await addPlanEvent(tx, { planId, kind: "note", actor: actor.displayName, text: "found nothing to apply." });
      const phrase = "found nothing to apply in {subject} for {app}";
      return audited(tx, context, { ...act, phrase, details: { sha256 } }, await loadPlanDetail(tx, runtime, planId));
    });
  });
}
