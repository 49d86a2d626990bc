/** What webhooks are told of one plan. */

import type { Notice } from "@/lib/access/notifications/events";
import { countsInWords } from "@/lib/core/report/counts";
import { appLabel } from "@/lib/core/terraform/workspace";
import { changedOutputs } from "./effect";
import { planPath } from "./links";
import type { PlanDetail } from "./store";

export type Message = Pick<Notice, "text" | "path" | "data">;

function idsOf({ plan }: PlanDetail): Message["data"] {
  return { planId: plan.id, revision: plan.revision, changeSetId: plan.changeSetId ?? undefined };
}

export function reviewWanted(detail: PlanDetail): Message {
  const { app, plan } = detail;
  const { counts, findingCounts } = detail.revision;
  return {
    text: `Review wanted for ${appLabel(app)}: ${plan.title} (${countsInWords(counts, changedOutputs([detail]))})`,
    path: planPath(plan.id),
    data: { ...idsOf(detail), author: plan.author, ...counts, highFindings: findingCounts.high },
  };
}

export const VERDICT_VERBS = {
  approve: "approved",
  "request-changes": "requested changes to",
  withdrawn: "withdrew their verdict on",
};

export function verdictGiven(
  detail: PlanDetail,
  reviewer: { name: string; displayName: string },
  verdict: keyof typeof VERDICT_VERBS,
): Message {
  const { app, plan, standing } = detail;
  return {
    text: `${reviewer.displayName} ${VERDICT_VERBS[verdict]} ${plan.title} for ${appLabel(app)}`,
    path: planPath(plan.id),
    data: { ...idsOf(detail), verdict, reviewer: reviewer.name, status: standing.status },
  };
}

export function planApplied(detail: PlanDetail): Message {
  const { app, plan, standing } = detail;
  const approvers = standing.approvers.map(({ email }) => email);
  return {
    text: `Applied to ${appLabel(app)}: ${plan.title}`,
    path: planPath(plan.id),
    data: { ...idsOf(detail), approvers, exitCode: 0, aroundGate: false },
  };
}
