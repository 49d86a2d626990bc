"use client";

import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { ConversationLink, FootBar } from "@/components/reviews/foot-bar";
import { Button } from "@/components/ui/button";
import { useAction } from "@/components/ui/use-action";
import type { Verdict } from "@/lib/review/plans/review-model";
import { totalOf } from "@/lib/review/plans/review-model";
import { coverageOf, ownVerdictsInWords, whyNoApproval } from "./coverage";
import { type LiveSet, useSet } from "./set-context";
import { SetVerdictDialog } from "./set-verdict-dialog";
import { ShowLatest } from "./warnings";

const WIDE_ON_PHONES = "max-sm:h-10 max-sm:flex-1";

function wordsOf({ plans, shown, behind, named }: LiveSet): string {
  if (behind) return "There are newer plans.";
  return ownVerdictsInWords(plans) || whyNoApproval(plans, shown, named);
}

export function SetReviewBar(): ReactNode {
  const live = useSet();
  const { plans, shown, behind, threadCounts, send } = live;
  const withdraw = useAction(() => send("/reviews", { method: "DELETE" }), { refresh: false });
  const wouldCount = (verdict: Verdict): boolean =>
    coverageOf(plans, shown, verdict).covered.some(({ ownVerdict }) => ownVerdict !== verdict);
  const approvalCounts = wouldCount("approve");
  const objectionCounts = wouldCount("request-changes");
  const words = withdraw.error ?? wordsOf(live);
  // On a phone the link gives way to anything else, and keeps the bar from being blank.
  const isBare = !words && !approvalCounts && !objectionCounts;
  return (
    <FootBar>
      <div className={isBare ? undefined : "max-sm:hidden"}>
        <ConversationLink unresolved={totalOf(threadCounts).open} />
      </div>
      <div className="flex min-w-0 flex-1 basis-72 flex-wrap items-center justify-end gap-x-2 gap-y-1.5">
        <p role="status" className="wrap-anywhere min-w-0 text-fg-muted text-xs max-sm:w-full max-sm:empty:hidden">
          {words}
        </p>
        {behind && <ShowLatest className={WIDE_ON_PHONES} />}
        {plans.some(({ ownVerdict }) => ownVerdict) && (
          <Button pending={withdraw.pending} onClick={() => withdraw.run()} className={WIDE_ON_PHONES}>
            {!withdraw.pending && <Undo2 aria-hidden />} Withdraw
          </Button>
        )}
        <SetVerdictDialog verdict="request-changes" offered={!behind && objectionCounts} />
        <SetVerdictDialog verdict="approve" offered={!behind && approvalCounts} />
      </div>
    </FootBar>
  );
}
