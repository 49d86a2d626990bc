import { eq } from "drizzle-orm";
import * as z from "zod";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { requireOwnPlan } from "@/lib/review/membership/own-repository";
import { storeTyped } from "@/lib/state/masking/typed-text";
import { about } from "./acts";
import { planDescription, planTitle } from "./meta";
import { getPlan } from "./service";
import { loadPlanDetail, lockPlan, type PlanDetail } from "./store";
import { addPlanEvent, plans } from "./tables";
import { titleChange } from "./titles";

export async function setPlanClosed(context: Context, planId: string, closed: boolean): Promise<PlanDetail> {
  const [verb, done] = closed ? (["close", "closed"] as const) : (["reopen", "reopened"] as const);
  const act = { ...about(await getPlan(context, planId)), action: `plan.${verb}` };
  return perform(context, { ...act, permission: "plan:submit", attempt: `${verb} {subject} for {app}` }, () =>
    context.runtime.db.transaction(async (tx) => {
      const before = await lockPlan(tx, context.runtime, planId);
      await requireOwnPlan(tx, context.actor, before.plan);
      const { applyState, closedAt } = before.plan;
      if (applyState === "applying" || applyState === "applied")
        throw new ServiceError("conflict", `The apply has begun, so the plan cannot be ${done}.`, applyState);
      if ((closedAt !== null) === closed) return nothingDone(before);
      await tx
        .update(plans)
        .set({ closedAt: closed ? new Date() : null, closedBySet: false })
        .where(eq(plans.id, planId));
      await addPlanEvent(tx, { planId, kind: verb, actor: context.actor.displayName, text: `${done} the plan.` });
      const after = await loadPlanDetail(tx, context.runtime, planId);
      return audited(tx, context, { ...act, phrase: `${done} {subject} for {app}` }, after);
    }),
  );
}

const editable = { title: planTitle, description: planDescription };

export const planEdit = z.object({ ...editable, ...expectedField(editable) }).partial();

export async function editPlan(context: Context, planId: string, edit: z.infer<typeof planEdit>): Promise<PlanDetail> {
  const { expected, ...texts } = edit;
  const act = { ...about(await getPlan(context, planId)), action: "plan.edit" };
  return perform(context, { ...act, permission: "plan:submit", attempt: "edit {subject} for {app}" }, () =>
    storeTyped(context.runtime, act.app.id, texts, async (tx, typed) => {
      const before = await lockPlan(tx, context.runtime, planId);
      const { plan } = before;
      await requireOwnPlan(tx, context.actor, plan);
      requireUnchanged("This plan", plan, { ...typed, expected });
      const { title = plan.title, description = plan.description } = typed;
      const edits = [
        title !== plan.title && titleChange(plan.title),
        description !== plan.description && "edited the description",
      ].filter(Boolean);
      if (edits.length === 0) return nothingDone(before);
      await tx.update(plans).set({ title, description }).where(eq(plans.id, planId));
      await addPlanEvent(tx, {
        planId,
        kind: "edit",
        actor: context.actor.displayName,
        text: `${edits.join(" and ")}.`,
      });
      const after = await loadPlanDetail(tx, context.runtime, planId);
      return audited(tx, context, { ...act, phrase: "edited {subject} for {app}" }, after);
    }),
  );
}
