import { MessageSquare, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import { planPath } from "@/lib/review/plans/links";
import type { PlanDetail } from "@/lib/review/plans/service";
import { PlanStatusBadge } from "./plan-status";

function PlanLine({ detail, href }: { detail: PlanDetail; href: string }): ReactNode {
  const { plan, app, revision, standing } = detail;
  const { status, approvers, approvalsNeeded, unresolvedThreads } = standing;
  const facts = [
    plan.author,
    plan.ref,
    plan.revision > 1 && `revision ${plan.revision}`,
    status === "open" && approvalsNeeded > 1 && `${approvers.length} of ${approvalsNeeded} approvals`,
  ].filter(Boolean);
  return (
    <li className="relative flex flex-wrap items-center gap-x-4 gap-y-1.5 px-4 py-2.5 hover:bg-subtle/60">
      <div className="wrap-anywhere min-w-0 flex-1 basis-72">
        <Link href={href} className="font-medium after:absolute after:inset-0 hover:text-accent">
          {plan.title}
        </Link>
        <p className="mt-0.5 text-fg-subtle text-xs">
          <span className="font-medium text-fg-muted">{appLabel(app)}</span> · {facts.join(" · ")} ·{" "}
          <Time value={plan.updatedAt} />
        </p>
      </div>
      <div className="flex flex-wrap items-center gap-3 max-sm:flex-row-reverse">
        {unresolvedThreads > 0 && (
          <span
            role="img"
            aria-label={plural(unresolvedThreads, "unresolved thread")}
            className="flex items-center gap-1 text-fg-muted text-xs"
          >
            <MessageSquare aria-hidden className="size-3.5" /> {unresolvedThreads}
          </span>
        )}
        {revision.errored && <Badge tone="danger">Errored</Badge>}
        {revision.findingCounts.high > 0 && (
          <Badge tone="danger">
            <TriangleAlert aria-hidden /> {plural(revision.findingCounts.high, "high finding")}
          </Badge>
        )}
        <CountsBadge planned counts={revision.counts} className="sm:min-w-20 sm:text-right" />
        <span className="flex sm:w-36 sm:justify-end">
          <PlanStatusBadge status={status} result={plan.result} />
        </span>
      </div>
    </li>
  );
}

interface PlanListProps {
  plans: readonly PlanDetail[];
  /** Where a plan's line leads, if not to the plan. */
  hrefOf?: (planId: string) => string;
}

/** Put it in a `Card`. */
export function PlanList({ plans, hrefOf = planPath }: PlanListProps): ReactNode {
  return (
    <ul aria-label="Plans" className="divide-y">
      {plans.map((detail) => (
        <PlanLine key={detail.plan.id} detail={detail} href={hrefOf(detail.plan.id)} />
      ))}
    </ul>
  );
}
