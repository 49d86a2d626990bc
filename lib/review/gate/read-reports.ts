/** How applies are going, or how they ended. */
import { and, desc, eq, ne, sql } from "drizzle-orm";
import type * as z from "zod";
import { LETTERS, type Step, type StepCounts, stateOfLetter, statesAtEnd, stepStates } from "@/lib/core/applies/model";
import { objectKey } from "@/lib/core/diff/model";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { getChangeSet } from "@/lib/review/change-sets/service";
import { getSubject, loadPackedPlan } from "@/lib/review/plans/service";
import type { Subject } from "@/lib/review/plans/subject";
import { plans } from "@/lib/review/plans/tables";
import type { ApplyDetail, ApplySummary, progressQuery } from "./report-json";
import { applies, applyReports } from "./tables";
import { gateTasks } from "./tasks";

const CHARACTERS_PER_STEP = 150;

const summaryColumns = {
  planId: applies.planId,
  revision: applies.revision,
  state: applies.state,
  problem: applies.problem,
  firstError: applies.firstError,
  counts: applyReports.counts,
  complete: sql<boolean>`coalesce(${applyReports.complete}, false)`,
};

const began = ne(applies.state, "not-run");

/** A job that fell silent may yet report, so what it last said is stored as it was. */
function countsNow({ state, counts }: ApplySummary): StepCounts | null {
  return counts && state === "lost" ? { ...counts, running: 0, unknown: counts.unknown + counts.running } : counts;
}

function loadSteps(runtime: Runtime, { plan, app }: Subject, revision: number): Promise<Step[]> {
  return cached(runtime, `steps ${plan.id} ${revision} ${app.scrubsDone}`, async () => {
    const value = await runtime.workers.run(gateTasks.stepsOfPlan, await loadPackedPlan(runtime.db, plan.id, revision));
    return { value, size: value.length * CHARACTERS_PER_STEP };
  });
}

/** Positions in the order in which they are listed. */
function positionsIn(states: string, only: string | undefined): number[] {
  const byState = new Map(stepStates.map((state) => [state as string | undefined, [] as number[]]));
  for (let at = 0; at < states.length; at++) byState.get(stateOfLetter(states.charAt(at)))?.push(at);
  return only ? (byState.get(only) ?? []) : [...byState.values()].flat();
}

export async function getPlanProgress(
  context: Context,
  planId: string,
  query: z.infer<typeof progressQuery>,
): Promise<{ apply: ApplyDetail | null }> {
  const { runtime } = context;
  const detail = await getSubject(context, planId);
  const revision = query.revision ?? detail.plan.revision;
  const { states, running, errors, errorCount } = applyReports;
  const seconds = sql<number>`extract(epoch from coalesce(${applies.endedAt}, now()) - ${applies.startedAt})::integer`;
  const [row] = await runtime.db
    .select({ ...summaryColumns, seconds, states, running, errors, errorCount })
    .from(applies)
    .leftJoin(applyReports, eq(applyReports.applyId, applies.id))
    .where(and(eq(applies.planId, planId), eq(applies.revision, revision), began))
    .orderBy(desc(applies.startedAt))
    .limit(1);
  if (!row) return { apply: null };
  const { states: stored, running: timed, ...apply } = row;
  const letters = apply.state === "lost" ? statesAtEnd(stored ?? "", false) : (stored ?? "");
  const listed = positionsIn(letters, query.state).slice(query.offset, query.offset + query.limit);
  const steps = listed.length > 0 || apply.errors?.length ? await loadSteps(runtime, detail, revision) : [];
  const begunAt = new Map(timed?.map(({ change, since }) => [change, since]));
  return {
    apply: {
      ...apply,
      counts: countsNow(apply),
      errorCount: apply.errorCount ?? 0,
      errors: (apply.errors ?? []).map(({ change = -1, ...error }) => {
        const step = steps[change];
        return step ? { ...error, address: step.address, key: objectKey(step) } : error;
      }),
      steps: listed.flatMap((change) => {
        const [step, letter, since] = [steps[change], letters.charAt(change), begunAt.get(change)];
        const state = stateOfLetter(letter);
        if (!step || !state) return [];
        return {
          key: objectKey(step),
          actions: step.actions,
          state,
          halfway: letter === LETTERS.halfway || letter === LETTERS.failedHalfway,
          seconds: state === "running" && since ? Math.max(0, Math.round((Date.now() - since) / 1000)) : undefined,
        };
      }),
    },
  };
}

/** The last apply of each plan's latest revision. The caller has authorised their apps. */
async function loadApplySummaries(db: Queryable, planIds: string[]): Promise<ApplySummary[]> {
  const rows = await db
    .selectDistinctOn([applies.planId], summaryColumns)
    .from(applies)
    .innerJoin(plans, and(eq(plans.id, applies.planId), eq(plans.revision, applies.revision)))
    .leftJoin(applyReports, eq(applyReports.applyId, applies.id))
    .where(and(among(applies.planId, planIds), began))
    .orderBy(applies.planId, desc(applies.startedAt));
  return rows.map((row) => ({ ...row, counts: countsNow(row) }));
}

export async function getSetProgress(context: Context, setId: string): Promise<{ applies: ApplySummary[] }> {
  const { members } = await getChangeSet(context, setId);
  const planIds = members.map(({ plan }) => plan.id);
  return { applies: await loadApplySummaries(context.runtime.db, planIds) };
}
