/** Once an apply has ended and sync has caught up, its last version gets the final verdict. */

import { and, eq, ne } from "drizzle-orm";
import { recordAudit } from "@/lib/access/audit/record";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { describeError } from "@/lib/platform/process/errors";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { boundApply, unchangedSince } from "@/lib/review/gate/bound";
import { type Apply, applies } from "@/lib/review/gate/tables";
import { loadRevision, lockPlan } from "@/lib/review/plans/store";
import { addPlanEvent } from "@/lib/review/plans/tables";
import { diffPath } from "@/lib/state/apps/links";
import type { Version } from "@/lib/state/apps/tables";
import { type App, apps } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { compare, differenceCount, isComparable, outcomeOf } from "./compare";
import { outcomeLabels } from "./outcomes";
import { historyPath, raiseAlarm, resultSentence, serialOf } from "./record-writes";
import { reviewsOf, type VersionReview, versionReviews } from "./tables";

/** Runs `work` once for an apply, whichever replicas get here. */
function judgeOnce(runtime: Runtime, apply: Apply, work: (tx: Transaction) => Promise<void>): Promise<void> {
  return runtime.db.transaction(async (tx) => {
    await lockPlan(tx, runtime, apply.planId);
    const claimed = await tx
      .update(applies)
      .set({ judged: true })
      .where(unchangedSince(apply))
      .returning({ id: applies.id });
    if (claimed.length > 0) await work(tx);
  });
}

function concludeWithoutWrite(runtime: Runtime, apply: Apply): Promise<void> {
  return judgeOnce(runtime, apply, async (tx) => {
    const { changeCount } = await loadRevision(tx, apply.planId, apply.revision);
    if (apply.state !== "succeeded" || changeCount === 0) return;
    const text = "No new state reached this app. Check that the job writes to the storage that Statehouse watches.";
    await addPlanEvent(tx, { planId: apply.planId, kind: "note", text });
  });
}

async function finalReview(
  runtime: Runtime,
  apply: Apply,
  result: Version,
  review: VersionReview,
): Promise<VersionReview> {
  const base = await findVersion(runtime.db, apply.appId, apply.baseVersionId);
  if (apply.state !== "succeeded" || review.differenceCount === 0 || !isComparable({ base, result })) return review;
  const summary = await compare(runtime, { plan: apply, base, result, run: "succeeded" });
  const { differences } = summary;
  return {
    ...review,
    outcome: outcomeOf(summary, "succeeded"),
    differences,
    differenceCount: differenceCount(summary),
  };
}

async function conclude(runtime: Runtime, app: App, apply: Apply): Promise<void> {
  const { planId, lastVersionId } = apply;
  if (lastVersionId === null || lastVersionId === apply.baseVersionId) return concludeWithoutWrite(runtime, apply);
  const version = await findVersion(runtime.db, app.id, lastVersionId);
  const first = (await reviewsOf(runtime.db, [lastVersionId])).get(lastVersionId);
  if (!version || !first) return;
  if (first.applyId !== apply.id) {
    const text = `The state stored while it ran (${serialOf(version)}) did not come from this plan.`;
    return judgeOnce(runtime, apply, (tx) => addPlanEvent(tx, { planId, kind: "note", text, href: historyPath(app) }));
  }
  const review = await finalReview(runtime, apply, version, first);
  await judgeOnce(runtime, apply, async (tx) => {
    const href = review.outcome === "as-approved" ? diffPath(app.id, version.id) : historyPath(app);
    await addPlanEvent(tx, { planId, kind: "note", text: resultSentence(version, review), href });
    if (review === first) return;
    await tx.update(versionReviews).set(review).where(eq(versionReviews.versionId, version.id));
    if (review.outcome === first.outcome) return;
    await raiseAlarm(tx, app, [{ version, attribution: review }]);
    await recordAudit(tx, systemContext(runtime), {
      app,
      action: "state.verify",
      phrase: `compared {subject} of {app} with its plan once the apply ended: ${outcomeLabels[review.outcome].toLowerCase()}`,
      subject: { label: serialOf(version), href },
      details: { planId, review: review.outcome },
    });
  });
}

export async function concludeApplies(runtime: Runtime): Promise<void> {
  const configured = among(
    apps.sourceId,
    runtime.sources.map(({ id }) => id),
  );
  const ended = await runtime.db
    .select({ apply: applies, app: apps })
    .from(applies)
    .innerJoin(apps, eq(apps.id, applies.appId))
    .where(and(eq(applies.judged, false), ne(applies.state, "running"), configured));
  for (const { apply, app } of ended) {
    await (apply.bounded ? conclude(runtime, app, apply) : boundApply(runtime, apply)).catch((error: unknown) =>
      runtime.log.warn({ apply: apply.id }, describeError(error)),
    );
  }
}
