/** An apply's life after the gate has let it through: heartbeats, and its end. */

import { and, eq, lt, sql } from "drizzle-orm";
import * as z from "zod";
import { recordAudit } from "@/lib/access/audit/record";
import { notify } from "@/lib/access/notifications/queue";
import type { ProgressReport } from "@/lib/core/applies/model";
import { isExternal } from "@/lib/core/terraform/external-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Transaction } from "@/lib/platform/db/database";
import { describeError, ServiceError } from "@/lib/platform/process/errors";
import { type Context, systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { holdApplied } from "@/lib/review/change-sets/announce";
import { about } from "@/lib/review/plans/acts";
import { planPath } from "@/lib/review/plans/links";
import { lockPlan, type PlanDetail, restoreApprovals } from "@/lib/review/plans/store";
import { addPlanEvent, plans } from "@/lib/review/plans/tables";
import { tellOfFailedApply } from "@/lib/review/plans/tell-people";
import { markOutdated } from "@/lib/review/plans/upstreams";
import { boundApply } from "./bound";
import { concludeExternal } from "./external";
import { applyState } from "./report-json";
import { draftErrors, failureFields, storeEnding, storeProgress } from "./reports";
import { type Apply, applies } from "./tables";

const DEFAULT_SILENCE_SECONDS = 45;

/** How long a job may be silent before it counts as dead. */
export function silenceSeconds({ settings }: Runtime): number {
  const given = Number(settings.env.STATEHOUSE_APPLY_SILENCE_SECONDS);
  return given >= 1 && given <= 86_400 ? given : DEFAULT_SILENCE_SECONDS;
}

const NOT_RUN_WORDS = {
  locked: "the state's lock could not be taken",
  stale: "the state had changed",
  "other-providers": "the job's providers are not the plan's",
  "other-variables": "the job's variables are not the plan's",
  "not-started": "the tool was not started",
};

export type NotRunCause = keyof typeof NOT_RUN_WORDS;

export const applyReport = z.object({
  exitCode: z
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .describe("The tool's. Anything but 0 is a failure."),
  signal: z
    .string()
    .regex(/^SIG[A-Z0-9]{1,10}$/)
    .optional()
    .describe("The signal that the job was sent, if any."),
  notRun: z
    .enum(Object.keys(NOT_RUN_WORDS) as NotRunCause[])
    .optional()
    .describe("Why the tool stopped before it touched anything. The approval is then given back."),
  ...failureFields,
});

export type ApplyReport = z.infer<typeof applyReport>;

export const applyProgress = z.object({ state: applyState });

export const finishedApply = applyProgress.extend({ firstError: z.string().optional().describe("As it is shown.") });

export type FinishedApply = z.infer<typeof finishedApply>;

/** Only whoever started an apply speaks for it, and still does if their rights have changed since. */
async function ownApply({ runtime, actor }: Context, applyId: string): Promise<Apply> {
  const [apply] = await runtime.db.select().from(applies).where(eq(applies.id, applyId));
  if (apply?.actor.id === actor.id && apply.actor.job?.id === actor.job?.id) return apply;
  throw new ServiceError("not-found", "You have started no such apply.");
}

export async function hearFrom(context: Context, applyId: string): Promise<Pick<Apply, "state">> {
  const { id, state } = await ownApply(context, applyId);
  if (state === "running" || state === "lost")
    await context.runtime.db.update(applies).set({ heardAt: sql`now()` }).where(eq(applies.id, id));
  return { state };
}

export async function reportProgress(
  context: Context,
  applyId: string,
  report: ProgressReport,
): Promise<Pick<Apply, "state">> {
  const { id, state } = await ownApply(context, applyId);
  if (state === "running" || state === "lost") await storeProgress(context.runtime.db, id, report);
  return { state };
}

type Ending = Pick<Apply, "state" | "exitCode" | "problem"> & Partial<Pick<Apply, "firstError">>;

async function giveBack(tx: Transaction, context: Context, detail: PlanDetail, apply: Apply): Promise<void> {
  const { planId, revision, problem } = apply;
  if (detail.plan.revision === revision) {
    await restoreApprovals(tx, detail);
    await tx.update(plans).set({ applyState: null }).where(eq(plans.id, planId));
  }
  const text = `Nothing was applied, because ${problem}. The approval was not used.`;
  await addPlanEvent(tx, { planId, kind: "note", text });
  await recordAudit(tx, context, {
    ...about(detail),
    action: "plan.apply-not-run",
    phrase: "reported that applying {subject} to {app} never began",
    details: { revision, reason: problem },
  });
}

/** Does nothing unless the apply is still in the state that the caller saw. */
async function end(tx: Transaction, context: Context, apply: Apply, ending: Ending): Promise<Apply | undefined> {
  const { planId, revision, approvers } = apply;
  const detail = await lockPlan(tx, context.runtime, planId);
  const [ended] = await tx
    .update(applies)
    .set({ ...ending, endedAt: sql`now()`, bounded: false, judged: false })
    .where(and(eq(applies.id, apply.id), eq(applies.state, apply.state)))
    .returning();
  if (!ended) return undefined;
  if (ended.state === "not-run") {
    await giveBack(tx, context, detail, ended);
    if (isExternal(detail.app)) await concludeExternal(tx, detail, ended, ended.problem === NOT_RUN_WORDS.stale);
    return ended;
  }
  const succeeded = ending.state === "succeeded";
  if (detail.plan.revision === revision) {
    await tx
      .update(plans)
      .set({ applyState: succeeded ? "applied" : "failed" })
      .where(eq(plans.id, planId));
  }
  const late = apply.state === "lost" ? `The job that ran revision ${revision} has reported after all. ` : "";
  const event = succeeded ? "applied" : "apply-failed";
  const { problem, firstError } = ended;
  const why = firstError ? ` First error: ${firstError}` : "";
  const text = succeeded
    ? "The apply succeeded."
    : `The apply failed: ${problem}. Trying again needs a new plan and a new approval.${why}`;
  await addPlanEvent(tx, { planId, kind: event, text: late + text });
  if (isExternal(detail.app)) await concludeExternal(tx, detail, ended, false);
  const subject = `${appLabel(detail.app)}: ${detail.plan.title}`;
  const { changeSetId } = detail.plan;
  if (succeeded && changeSetId && detail.plan.revision === revision)
    await holdApplied(tx, context.runtime, changeSetId, planId);
  else if (succeeded || !late || firstError) {
    await notify(tx, {
      event,
      app: detail.app,
      text: succeeded ? `Applied to ${subject}` : `Apply failed for ${subject} (${problem})${why && `.${why}`}`,
      path: planPath(planId),
      data: {
        planId,
        revision,
        approvers,
        exitCode: ending.exitCode,
        aroundGate: false,
        error: firstError ?? undefined,
      },
    });
  }
  if (!succeeded && !late) await tellOfFailedApply(tx, context.runtime, detail, apply.actor.id);
  await recordAudit(tx, context, {
    ...about(detail),
    action: succeeded ? "plan.applied" : "plan.apply-failed",
    phrase: succeeded ? "applied {subject} to {app}" : "reported that applying {subject} to {app} failed",
    details: { revision, exitCode: ending.exitCode, reason: ending.problem },
  });
  return ended;
}

function endingOf({ exitCode, signal, notRun }: ApplyReport): Ending {
  if (exitCode === 0) return { state: "succeeded", exitCode, problem: null };
  if (notRun) return { state: "not-run", exitCode, problem: NOT_RUN_WORDS[notRun] };
  return { state: "failed", exitCode, problem: signal ? `it was interrupted by ${signal}` : `exit status ${exitCode}` };
}

function answerOf({ state, firstError }: Apply): FinishedApply {
  return firstError ? { state, firstError } : { state };
}

/** Repeating a report changes nothing. One that comes after the job was given up for dead still counts. */
export async function finishApply(context: Context, applyId: string, report: ApplyReport): Promise<FinishedApply> {
  const { runtime } = context;
  const apply = await ownApply(context, applyId);
  if (apply.state !== "running" && apply.state !== "lost") return answerOf(apply);
  const ending = endingOf(report);
  const admitErrors = await draftErrors(runtime, apply, ending.state === "failed" ? (report.errors ?? []) : []);
  const ended = await runtime.db.transaction(async (tx) => {
    const { errors, firstError } = await admitErrors(tx);
    const recorded = await end(tx, context, apply, { ...ending, firstError });
    if (recorded) await storeEnding(tx, recorded, { ...report, errors });
    return recorded;
  });
  if (!ended) return finishApply(context, applyId, report);
  // Before answering, so that whatever the job writes next is not taken for part of this apply.
  await boundApply(runtime, ended)
    .then(() => markOutdated(runtime, { upstreamIds: [ended.appId] }))
    .catch((error: unknown) => runtime.log.warn({ apply: applyId }, describeError(error)));
  runtime.jobs.wake("applies");
  runtime.jobs.wake("change sets");
  return answerOf(ended);
}

export async function failSilentApplies(runtime: Runtime): Promise<void> {
  const seconds = silenceSeconds(runtime);
  const silent = await runtime.db
    .select()
    .from(applies)
    .where(and(eq(applies.state, "running"), lt(applies.heardAt, sql`now() - make_interval(secs => ${seconds})`)));
  const ending = { state: "lost", exitCode: null, problem: `the job was silent for ${seconds} seconds` } as const;
  for (const apply of silent) await runtime.db.transaction((tx) => end(tx, systemContext(runtime), apply, ending));
}
