"use client";

import { MessageSquare, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, ButtonLink, buttonClass } from "@/components/ui/button";
import { Progress } from "@/components/ui/progress";
import { useAction } from "@/components/ui/use-action";
import { planPath } from "@/lib/review/plans/links";
import { useReview } from "./review-context";
import type { Viewed } from "./use-viewed";
import { VerdictDialog } from "./verdict-dialog";

function Verdicts(): ReactNode {
  const { plan, reader, reading, send } = useReview();
  const withdraw = useAction(() => send("/reviews", { method: "DELETE" }), { refresh: false });
  const own = plan.standing.verdicts.find(({ id, lapsed }) => id === reader.id && lapsed === null);
  const behind = reading.revision < plan.latestRevision;
  const { approve: cannotApprove, "request-changes": cannotObject } = reader.refusals;
  const canWithdraw = own && !["applying", "applied", "failed"].includes(plan.status);
  const yours = own?.verdict === "approve" ? "You approved this plan." : "You requested changes.";
  const words = behind ? `Revision ${plan.latestRevision} is newer.` : canWithdraw ? yours : cannotApprove;
  const offersVerdicts = !cannotObject && !reader.isAuthor;
  return (
    <div className="flex min-w-0 flex-1 basis-72 flex-wrap items-center justify-end gap-x-2 gap-y-1.5">
      <p role="status" className="wrap-anywhere min-w-0 text-fg-muted text-xs max-sm:w-full max-sm:empty:hidden">
        {withdraw.error ?? words}
      </p>
      {behind && (
        <ButtonLink
          variant="primary"
          href={planPath(plan.id, { revision: plan.latestRevision, since: reading.revision })}
        >
          See what changed
        </ButtonLink>
      )}
      {canWithdraw && !behind && (
        <Button pending={withdraw.pending} onClick={() => withdraw.run()} className="max-sm:h-10 max-sm:flex-1">
          {!withdraw.pending && <Undo2 aria-hidden />} Withdraw
        </Button>
      )}
      {offersVerdicts && own?.verdict !== "request-changes" && <VerdictDialog verdict="request-changes" />}
      {offersVerdicts && own?.verdict !== "approve" && (own || !plan.noChanges) && <VerdictDialog verdict="approve" />}
    </div>
  );
}

/** Stays at the foot of the screen, so that a verdict is never a scroll away. */
export function ReviewBar({ viewed }: { viewed: Viewed }): ReactNode {
  const { plan, changeCount } = useReview();
  const unresolved = plan.standing.unresolvedThreads;
  const count = (value: number): string => value.toLocaleString("en");
  return (
    <section
      aria-label="Your review"
      className="sticky bottom-0 z-20 -mx-4 flex flex-wrap items-center gap-x-4 gap-y-1.5 border-line-strong border-t bg-surface px-4 py-2 sm:-mx-6 sm:px-6 min-[1481px]:rounded-t-lg min-[1481px]:border-x print:hidden"
    >
      <div className="flex items-center gap-3 max-sm:w-full max-sm:justify-between">
        {changeCount > 0 && (
          <div className="flex items-center gap-2 whitespace-nowrap text-fg-muted text-xs">
            <Progress label="Changes viewed" value={viewed.keys.size} max={changeCount} className="w-16" />
            {count(viewed.keys.size)} of {count(changeCount)} viewed
          </div>
        )}
        <a href="#conversation" className={buttonClass({ variant: "ghost", size: "sm" })}>
          <MessageSquare aria-hidden />
          {unresolved > 0 ? `${count(unresolved)} unresolved` : "Conversation"}
        </a>
      </div>
      {viewed.error && (
        <p role="alert" className="text-danger text-xs">
          The mark was not saved. {viewed.error}
        </p>
      )}
      <Verdicts />
    </section>
  );
}
