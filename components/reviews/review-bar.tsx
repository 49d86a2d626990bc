"use client";

import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Progress } from "@/components/ui/progress";
import { useAction } from "@/components/ui/use-action";
import { planPath } from "@/lib/review/plans/links";
import { ConversationLink, FootBar } from "./foot-bar";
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
      <VerdictDialog verdict="request-changes" offered={offersVerdicts && own?.verdict !== "request-changes"} />
      <VerdictDialog
        verdict="approve"
        offered={offersVerdicts && own?.verdict !== "approve" && (own !== undefined || !plan.noChanges)}
      />
    </div>
  );
}

export function ReviewBar({ viewed }: { viewed: Viewed }): ReactNode {
  const { plan, changeCount } = useReview();
  const unresolved = plan.standing.unresolvedThreads;
  const count = (value: number): string => value.toLocaleString("en");
  return (
    <FootBar>
      <div className="flex items-center gap-3 max-sm:w-full max-sm:justify-between">
        {changeCount > 0 && (
          <div className="flex items-center gap-2 whitespace-nowrap text-fg-muted text-xs">
            <Progress label="Changes viewed" value={viewed.keys.size} max={changeCount} className="w-16" />
            {count(viewed.keys.size)} of {count(changeCount)} viewed
          </div>
        )}
        <ConversationLink unresolved={unresolved} />
      </div>
      {viewed.error && (
        <p role="alert" className="text-danger text-xs">
          The mark was not saved. {viewed.error}
        </p>
      )}
      <Verdicts />
    </FootBar>
  );
}
