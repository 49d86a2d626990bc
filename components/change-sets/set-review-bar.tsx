"use client";

import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { ConversationLink, FootBar } from "@/components/reviews/foot-bar";
import { Button } from "@/components/ui/button";
import { useAction } from "@/components/ui/use-action";
import { plural } from "@/lib/core/text/words";
import type { Verdict } from "@/lib/review/plans/review-model";
import { coverageOf, whyNoApproval } from "./coverage";
import { type LiveSet, useSet } from "./set-context";
import { SetVerdictDialog } from "./set-verdict-dialog";
import { ShowLatest } from "./warnings";

const WIDE_ON_PHONES = "max-sm:h-10 max-sm:flex-1";

function wordsOf({ plans, shown, behind, named }: LiveSet): string {
  if (behind) return "There are newer plans.";
  const given = (verdict: Verdict): number => plans.filter(({ ownVerdict }) => ownVerdict === verdict).length;
  const own = [
    given("approve") > 0 && `approved ${plural(given("approve"), "plan")}`,
    given("request-changes") > 0 && `requested changes to ${plural(given("request-changes"), "plan")}`,
  ].filter(Boolean);
  return own.length > 0 ? `You ${own.join(" and ")}.` : whyNoApproval(plans, shown, named);
}

export function SetReviewBar(): ReactNode {
  const live = useSet();
  const { plans, shown, behind, threads, send } = live;
  const withdraw = useAction(() => send("/reviews", { method: "DELETE" }), { refresh: false });
  const wouldCount = (verdict: Verdict): boolean =>
    coverageOf(plans, shown, verdict).covered.some(({ ownVerdict }) => ownVerdict !== verdict);
  return (
    <FootBar>
      <div className="max-sm:hidden">
        <ConversationLink unresolved={threads.filter(({ resolvedBy }) => resolvedBy === null).length} />
      </div>
      <div className="flex min-w-0 flex-1 basis-72 flex-wrap items-center justify-end gap-x-2 gap-y-1.5">
        <p role="status" className="wrap-anywhere min-w-0 text-fg-muted text-xs max-sm:w-full max-sm:empty:hidden">
          {withdraw.error ?? wordsOf(live)}
        </p>
        {behind && <ShowLatest className={WIDE_ON_PHONES} />}
        {plans.some(({ ownVerdict }) => ownVerdict) && (
          <Button pending={withdraw.pending} onClick={() => withdraw.run()} className={WIDE_ON_PHONES}>
            {!withdraw.pending && <Undo2 aria-hidden />} Withdraw
          </Button>
        )}
        {!behind && wouldCount("request-changes") && <SetVerdictDialog verdict="request-changes" />}
        {!behind && wouldCount("approve") && <SetVerdictDialog verdict="approve" />}
      </div>
    </FootBar>
  );
}
