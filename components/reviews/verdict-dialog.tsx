"use client";

import type { ReactNode } from "react";
import { countsInWords } from "@/lib/core/report/counts";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import type { Verdict } from "@/lib/review/plans/review-model";
import { UnknownAuthors } from "./authors";
import { useReview } from "./review-context";
import { VerdictForm } from "./verdict-form";

export function VerdictDialog({ verdict, offered }: { verdict: Verdict; offered: boolean }): ReactNode {
  const { plan, reader, reading, ticks, outputCount } = useReview();
  const { counts, findingCounts, unjudged, standing } = plan;
  const { revision } = reading;
  const approving = verdict === "approve";
  return (
    <VerdictForm
      verdict={verdict}
      offered={offered}
      title={approving ? "Approve this plan" : "Request changes"}
      description={`Revision ${revision} for ${appLabel(plan.app)}: ${countsInWords(counts, outputCount)}.`}
      approval={`Approve revision ${revision}`}
      refusal={reader.refusals[verdict]}
      cautions={[
        findingCounts.high > 0 && plural(findingCounts.high, "high finding"),
        standing.unresolvedThreads > 0 && plural(standing.unresolvedThreads, "unresolved thread"),
        Boolean(unjudged) && `${plural(unjudged ?? 0, "change")} not assessed for risk`,
      ]}
      ticks={ticks}
      read={{ revision }}
    >
      {approving && <UnknownAuthors plain />}
    </VerdictForm>
  );
}
