import * as z from "zod";
import type { PlanComparison } from "@/lib/core/diff/model";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { receiveDiff, withFields } from "@/lib/platform/diffs/large";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { lapseNotices, likenessNotice } from "./lapse-notices";
import { getSubject } from "./service";
import { listRevisions, loadPackedDiff, loadPackedPlan, loadPlanDiff, loadRevision } from "./store";
import type { Subject } from "./subject";
import type { Revision } from "./tables";
import { planTasks } from "./tasks";

const revisionNumber = z.coerce.number().int().min(1).max(1_000_000).optional();

export const revisionQuery = z.object({ revision: revisionNumber.describe("Default: the latest.") });

export const comparisonQuery = revisionQuery.extend({
  against: z.string().optional().describe("Another plan's id. Default: this plan."),
  since: revisionNumber.describe("The revision to compare from. Default: the one before, or the other plan's latest."),
});

export type Choice = z.infer<typeof comparisonQuery>;

export interface Side {
  detail: Subject;
  revision: number;
}

/** Shaped as a plan too, so that the screen keeps the later side's totals, and its findings on what differs. */
export type ShownComparison = PlanComparison & AssessedDiff;

function nameOf({ detail, revision }: Side): string {
  return `${detail.plan.id} ${revision} ${detail.app.scrubsDone}`;
}

/** An upload that left out the source or the providers stands for the identical ones after it that gave them. */
async function boundRevision({ db }: Runtime, { detail, revision }: Side): Promise<Revision> {
  const own = await loadRevision(db, detail.plan.id, revision);
  const last = (await listRevisions(db, own.planId)).findLast(({ sameSince }) => sameSince === own.sameSince) ?? own;
  return { ...own, providers: last.providers, meaning: { ...own.meaning, source: last.meaning.source } };
}

/** The caller has authorised both. */
export function compareSides(runtime: Runtime, from: Side, to: Side): Promise<ShownComparison> {
  return cached(runtime, `plans ${nameOf(from)} ${nameOf(to)}`, async () => {
    const sent = await runtime.workers.run(planTasks.compareStoredPlans, {
      from: await loadPackedPlan(runtime.db, from.detail.plan.id, from.revision),
      to: await loadPackedPlan(runtime.db, to.detail.plan.id, to.revision),
      laterDiff: await loadPackedDiff(runtime.db, to.detail.plan.id, to.revision),
    });
    const { value: comparison, size } = await receiveDiff<PlanComparison & Pick<AssessedDiff, "findings">>(sent);
    const later = await loadPlanDiff(runtime, to.detail, to.revision);
    const [earlier, revision] = [await boundRevision(runtime, from), await boundRevision(runtime, to)];
    const { changes, outputs } = comparison;
    const notices = [...comparison.notices, ...lapseNotices(earlier, revision, comparison)];
    const value = withFields(comparison, {
      counts: later.counts,
      notices: changes.length + outputs.length + notices.length === 0 ? [likenessNotice(earlier, revision)] : notices,
      drift: [],
      deferred: [],
      invocations: [],
      checks: [],
      variables: [],
      trace: later.trace,
    });
    return { value, size };
  });
}

/** Any two revisions, of one plan or of two. */
export async function comparePlanRevisions(context: Context, planId: string, choice: Choice): Promise<ShownComparison> {
  const detail = await getSubject(context, planId);
  const to = { detail, revision: choice.revision ?? detail.plan.revision };
  const other = choice.against ? await getSubject(context, choice.against) : undefined;
  const since = choice.since ?? other?.plan.revision ?? Math.max(1, to.revision - 1);
  return compareSides(context.runtime, { detail: other ?? detail, revision: since }, to);
}

/** What the screen shows: a revision whole, or a comparison if one is asked for. */
export async function shownDiff(context: Context, planId: string, choice: Choice): Promise<AssessedDiff> {
  if (choice.since || choice.against) return comparePlanRevisions(context, planId, choice);
  const detail = await getSubject(context, planId);
  return loadPlanDiff(context.runtime, detail, choice.revision ?? detail.plan.revision);
}
