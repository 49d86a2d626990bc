/** What becomes of a plan that is recognised in a write which the gate did not run. */

import { and, eq } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import { notify } from "@/lib/access/notifications/queue";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Transaction } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { about } from "@/lib/review/plans/acts";
import { planPath } from "@/lib/review/plans/links";
import { lockPlan, type PlanDetail, spendApprovals } from "@/lib/review/plans/store";
import { addPlanEvent, plans, setPlanResult } from "@/lib/review/plans/tables";
import { tellOfFailedApply } from "@/lib/review/plans/tell-people";
import type { App } from "@/lib/state/apps/tables";
import { loadVersions } from "./nearby-versions";
import { onceFailed, planResultOf } from "./outcomes";
import { reviseReview } from "./revise";
import { versionReviews } from "./tables";
import { type Observed, outcomePath, resultSentence, writerOf } from "./words";

interface Sighting extends Observed {
  detail: PlanDetail;
  href: string;
}

async function markApplied(tx: Transaction, sighting: Sighting): Promise<AuditEvent[]> {
  const { detail, version, attribution, href } = sighting;
  const { id: planId, revision, title } = detail.plan;
  const { outcome, approvers } = attribution;
  const differing = outcome === "differs" ? ", with a result that differs from it" : "";
  await spendApprovals(tx, detail);
  await tx.update(plans).set({ applyState: "applied" }).where(eq(plans.id, planId));
  const text = `The plan was applied directly, not by \`statehouse plan apply\`. ${resultSentence(version, attribution)}`;
  await addPlanEvent(tx, { planId, kind: "applied", href, text });
  await notify(tx, {
    event: "applied",
    app: detail.app,
    text: `Applied to ${appLabel(detail.app)}, not by statehouse plan apply: ${title}${differing}`,
    path: planPath(planId),
    data: { planId, revision, aroundGate: true, approvers, outcome },
  });
  const details = { revision, aroundGate: true, writer: writerOf(sighting) };
  const phrase = `saw {subject} applied directly to {app}${differing}`;
  return [{ ...about(detail), details, action: "plan.applied", phrase }];
}

/** A snapshot held all of the plan, and then the same run took some back, as when a provisioner fails. */
async function markFailed(
  tx: Transaction,
  runtime: Runtime,
  { detail, version, attribution, href }: Sighting,
): Promise<AuditEvent[]> {
  const { app, plan } = detail;
  const { id: planId, revision } = plan;
  await tx.update(plans).set({ applyState: "failed" }).where(eq(plans.id, planId));
  const text = `That direct apply then failed. ${resultSentence(version, attribution)}`;
  await addPlanEvent(tx, { planId, kind: "apply-failed", href, text });
  await notify(tx, {
    event: "apply-failed",
    app,
    text: `Apply failed for ${appLabel(app)}: ${plan.title} (it was not run by statehouse plan apply)`,
    path: planPath(planId),
    data: { planId, revision, aroundGate: true, approvers: attribution.approvers },
  });
  await tellOfFailedApply(tx, runtime, detail);
  const phrase = "saw that applying {subject} directly to {app} failed";
  const events: AuditEvent[] = [{ ...about(detail), details: { revision }, action: "plan.apply-failed", phrase }];
  const ofThisRun = and(eq(versionReviews.planId, planId), eq(versionReviews.revision, revision));
  for (const review of await tx.select().from(versionReviews).where(ofThisRun)) {
    const outcome = onceFailed(review.outcome);
    const [snapshot] = outcome === review.outcome ? [] : await loadVersions(tx, [review.versionId]);
    if (snapshot) events.push(await reviseReview(tx, app, snapshot, { ...review, outcome }));
  }
  return events;
}

/** A plan that was applied around the gate is over once nothing of it is missing. */
export async function recordAroundGate(
  tx: Transaction,
  runtime: Runtime,
  app: App,
  observed: Observed,
): Promise<AuditEvent[]> {
  const { version, attribution } = observed;
  const { planId, revision, differences, outcome } = attribution;
  if (!planId || !revision || !attribution.aroundGate) return [];
  const detail = await lockPlan(tx, runtime, planId);
  const sighting = { ...observed, detail, href: outcomePath(app, version, outcome) };
  const complete = differences.every(({ kind }) => kind !== "not-applied");
  const state = detail.plan.revision === revision ? detail.plan.applyState : "revised";
  await setPlanResult(tx, { planId, revision }, planResultOf(outcome));
  if (complete && state === null) return markApplied(tx, sighting);
  if (!complete && state === "applied") return markFailed(tx, runtime, sighting);
  const text = `Revision ${revision} was applied directly, not by \`statehouse plan apply\`. ${resultSentence(version, attribution)}`;
  await addPlanEvent(tx, { planId, kind: "note", href: sighting.href, text });
  return [];
}
