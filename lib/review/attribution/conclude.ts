/** Once an apply has ended and sync has caught up, its versions and its plan get their final verdict. */

import { and, eq, ne } from "drizzle-orm";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { describeError } from "@/lib/platform/process/errors";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { boundApply, unchangedSince } from "@/lib/review/gate/bound";
import { type Apply, applies } from "@/lib/review/gate/tables";
import { loadPlanDetail, loadPlanDiff, lockPlan } from "@/lib/review/plans/store";
import { addPlanEvent, setPlanResult } from "@/lib/review/plans/tables";
import type { Version } from "@/lib/state/apps/tables";
import { type App, apps } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { raiseAlarm } from "./alarm";
import { compare, differenceCount, isComparable, outcomeOf } from "./compare";
import { plain } from "./observe";
import { onceFailed, planResultOf } from "./outcomes";
import { reviseReview } from "./revise";
import { reviewsOf, type VersionReview, versionReviews } from "./tables";
import { type Observed, outcomePath, resultSentence, serialOf } from "./words";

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

async function concludeWithoutWrite(runtime: Runtime, apply: Apply): Promise<void> {
  if (apply.state !== "succeeded") return judgeOnce(runtime, apply, async () => {});
  const detail = await loadPlanDetail(runtime.db, runtime, apply.planId);
  const { changes, outputs } = await loadPlanDiff(runtime, detail, apply.revision);
  const idle = changes.length + outputs.length === 0;
  const text = idle
    ? "The state needed no change."
    : "No new state reached this app. Check that the job writes to the storage that Statehouse watches.";
  await judgeOnce(runtime, apply, async (tx) => {
    await setPlanResult(tx, apply, idle ? "as-approved" : "no-state");
    await addPlanEvent(tx, { planId: apply.planId, kind: "note", text });
  });
}

async function finalReview(
  runtime: Runtime,
  apply: Apply,
  result: Version,
  review: VersionReview,
): Promise<VersionReview> {
  // Whoever held the lock wrote it.
  if (apply.state === "not-run")
    return {
      ...review,
      ...(review.outcome === "as-approved" ? { applyId: null, aroundGate: true } : plain("unreviewed")),
    };
  if (apply.state !== "succeeded") return { ...review, outcome: onceFailed(review.outcome) };
  const run = result.id === apply.lastVersionId ? "succeeded" : "unfinished";
  const settled = review.outcome !== "apply-failed" && (run === "unfinished" || review.differenceCount === 0);
  if (settled) return review;
  const base = await findVersion(runtime.db, apply.appId, apply.baseVersionId);
  if (!isComparable({ base, result })) return { ...review, outcome: "unverified" };
  const summary = await compare(runtime, { plan: apply, base, result, run });
  const { differences } = summary;
  return { ...review, outcome: outcomeOf(summary, run), differences, differenceCount: differenceCount(summary) };
}

interface Rejudged extends Observed {
  attribution: VersionReview;
  first: VersionReview;
}

async function rejudgeWrites(runtime: Runtime, apply: Apply): Promise<Rejudged[]> {
  const written = and(eq(versionReviews.planId, apply.planId), eq(versionReviews.applyId, apply.id));
  const rejudged: Rejudged[] = [];
  for (const first of await runtime.db.select().from(versionReviews).where(written).orderBy(versionReviews.storedAt)) {
    const version = await findVersion(runtime.db, apply.appId, first.versionId);
    if (version) rejudged.push({ version, first, attribution: await finalReview(runtime, apply, version, first) });
  }
  return rejudged;
}

/** `review` is missing if the last version is someone else's. */
async function tellPlan(tx: Transaction, app: App, apply: Apply, last: Version, review?: VersionReview): Promise<void> {
  const { planId, state } = apply;
  const text = review
    ? resultSentence(last, review)
    : `The state stored while it ran (${serialOf(last)}) did not come from this plan.`;
  const outcome = review?.outcome ?? (state === "succeeded" ? "differs" : "unreviewed");
  await setPlanResult(tx, apply, planResultOf(outcome));
  await addPlanEvent(tx, { planId, kind: "note", text, href: outcomePath(app, last, outcome) });
}

async function conclude(runtime: Runtime, app: App, apply: Apply): Promise<void> {
  const { lastVersionId } = apply;
  if (lastVersionId === null || lastVersionId === apply.baseVersionId) return concludeWithoutWrite(runtime, apply);
  const last = await findVersion(runtime.db, app.id, lastVersionId);
  if (!last || (await reviewsOf(runtime.db, [lastVersionId])).size === 0) return;
  const rejudged = await rejudgeWrites(runtime, apply);
  await judgeOnce(runtime, apply, async (tx) => {
    const ofLast = rejudged.find(({ version }) => version.id === last.id);
    if (apply.state !== "not-run") await tellPlan(tx, app, apply, last, ofLast?.attribution);
    const corrections: AuditEvent[] = [];
    for (const { version, first, attribution } of rejudged) {
      const correction = await reviseReview(tx, app, version, attribution);
      if (attribution.outcome !== first.outcome) corrections.push(correction);
    }
    const changed = rejudged.filter(({ first, attribution }) => attribution.outcome !== first.outcome);
    await raiseAlarm(tx, app, changed);
    if (corrections.length > 0) await recordAudit(tx, systemContext(runtime), corrections);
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
