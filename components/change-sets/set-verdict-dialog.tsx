"use client";

import type { ReactNode } from "react";
import { VerdictForm } from "@/components/reviews/verdict-form";
import { Callout } from "@/components/ui/callout";
import { ticksFor } from "@/lib/core/findings/ticks";
import { countsInWords } from "@/lib/core/report/counts";
import { plural } from "@/lib/core/text/words";
import type { PlanState } from "@/lib/insight/change-sets/state";
import { addUp } from "@/lib/review/change-sets/totals";
import type { Verdict } from "@/lib/review/plans/review-model";
import { totalOf } from "@/lib/review/plans/review-model";
import { coverageOf } from "./coverage";
import { useSet } from "./set-context";
import { AuthorWarnings, KnockOnWarnings } from "./warnings";

const NEWER_PLANS = "There are newer plans. Close this and read them first: your note is kept.";

export function SetVerdictDialog({ verdict, offered }: { verdict: Verdict; offered: boolean }): ReactNode {
  const { set, plans, shown, threadCounts, named, screen, behind } = useSet();
  const { covered, leftOut } = coverageOf(plans, shown, verdict);
  const approving = verdict === "approve";
  const total = (of: (plan: PlanState) => number): number => covered.reduce((sum, plan) => sum + of(plan), 0);
  const { counts, findingCounts } = addUp(covered);
  const outputs = total((plan) => plan.outputs);
  const unjudged = total(({ id }) => screen.folded.unjudged[id] ?? 0);
  const unresolved = totalOf(threadCounts).open;
  const { count: unlisted } = screen.folded.unlisted;
  const size = plural(covered.length, "plan");
  return (
    <VerdictForm
      verdict={verdict}
      offered={offered}
      title={approving ? `Approve ${size}` : `Request changes to ${size}`}
      description={`${named(covered.map(({ id }) => id))}: ${countsInWords(counts, outputs)}.`}
      approval={`Approve ${size}`}
      refusal={behind ? NEWER_PLANS : covered.length === 0 ? "Your review would cover no plan." : null}
      cautions={[
        findingCounts.high > 0 && plural(findingCounts.high, "high finding"),
        unresolved > 0 && plural(unresolved, "unresolved thread"),
        unjudged > 0 && `${plural(unjudged, "change")} not assessed for risk`,
        unlisted > 0 && `${plural(unlisted, "change")} that this page does not list`,
      ]}
      ticks={ticksFor(
        screen.folded.ticks,
        covered.map(({ id }) => id),
      )}
      named={named}
      read={{ plans: covered.map(({ id, revision }) => ({ id, revision })) }}
    >
      {(leftOut.length > 0 || !set.coversEverything) && (
        <Callout title={`Your ${approving ? "approval" : "request"} does not cover everything`}>
          {leftOut.map(({ reason, planIds }) => (
            <p key={reason}>
              <span className="font-medium">{named(planIds)}:</span> {reason}
            </p>
          ))}
        </Callout>
      )}
      {approving && <KnockOnWarnings />}
      {approving && <AuthorWarnings plain />}
    </VerdictForm>
  );
}
