import type { AssessedDiff } from "@/lib/core/findings/model";
import { type Tick, ticksOf } from "@/lib/core/findings/ticks";
import { openPassedDiff, type PassedDiff } from "@/lib/platform/diffs/large";
import { defineTasks } from "@/lib/platform/workers/task";
import { unpackWholeDiff } from "@/lib/review/plans/packed-diff";
import { foldPlans, highFindingsIn, type ShownPlan } from "./fold";
import type { Folding, SharedFinding } from "./model";

export interface StoredPlan extends Pick<ShownPlan, "planId" | "app"> {
  packedDiff: Uint8Array;
  /** Its changes are left out, since the reader has reviewed them. Its high findings never are. */
  reviewed: boolean;
  /** It is shown in place of the diff. */
  comparison?: PassedDiff;
}

export interface FoldedSet extends Folding {
  highFindings: SharedFinding[];
  /** Before `highFindings` was cut short. */
  highFindingCount: number;
  ticks: Tick[];
  /** By plan, how many changes no rule could judge. Null for a revision from an earlier release. */
  unjudged: Record<string, number | null>;
}

const MOST_FINDINGS = 50;

/** A `FoldedSet` as JSON, which crosses to the main thread far quicker than the objects would. */
function foldStoredPlans(stored: StoredPlan[]): string {
  const plans = stored.map(({ packedDiff, ...plan }) => ({ ...plan, diff: unpackWholeDiff(packedDiff) }));
  const shown = plans
    .filter(({ reviewed }) => !reviewed)
    .map(({ comparison, ...plan }) =>
      comparison ? { ...plan, diff: openPassedDiff<AssessedDiff>(comparison), revised: true } : plan,
    );
  const findings = highFindingsIn(plans);
  return JSON.stringify({
    ...foldPlans(shown),
    highFindings: findings.slice(0, MOST_FINDINGS),
    highFindingCount: findings.length,
    ticks: ticksOf(plans.map(({ planId, diff }) => ({ planId, findings: diff.findings }))),
    unjudged: Object.fromEntries(plans.map(({ planId, diff }) => [planId, diff.unjudged ?? null])),
  } satisfies FoldedSet);
}

export const foldingTasks = defineTasks({ foldStoredPlans });
