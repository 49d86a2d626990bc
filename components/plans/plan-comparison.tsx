import { ArrowLeftRight } from "lucide-react";
import type { ReactNode } from "react";
import { DiffView } from "@/components/diff/diff-view";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import type { DiffOpening } from "@/lib/core/diff-view/model";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Side } from "@/lib/review/plans/compare";
import { planPath } from "@/lib/review/plans/links";

function SideCard({ label, side: { detail, revision } }: { label: string; side: Side }): ReactNode {
  return (
    <Card className="wrap-anywhere flex-1 basis-64 px-3 py-2">
      <p className="text-fg-subtle text-xs">
        {label}: {appLabel(detail.app)}, revision {revision}
      </p>
      <Link href={planPath(detail.plan.id, { revision })} className="link font-medium">
        {detail.plan.title}
      </Link>
    </Card>
  );
}

function queryOf(from: Side, to: Side): string {
  return `revision=${to.revision}&against=${from.detail.plan.id}&since=${from.revision}`;
}

interface PlanComparisonProps {
  from: Side;
  to: Side;
  opening: DiffOpening;
}

export function PlanComparison({ from, to, opening }: PlanComparisonProps): ReactNode {
  const masking = `${from.detail.app.scrubsDone}-${to.detail.app.scrubsDone}`;
  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center gap-2">
        <SideCard label="From" side={from} />
        <ButtonLink href={`/plans/${from.detail.plan.id}/compare?${queryOf(to, from)}`}>
          <ArrowLeftRight aria-hidden /> Swap
        </ButtonLink>
        <SideCard label="To" side={to} />
      </div>
      <p className="text-fg-muted">
        This compares the outcome of the first plan with that of the second. The totals are the second plan’s.
      </p>
      <DiffView
        opening={opening}
        source={`/api/v1/plans/${to.detail.plan.id}/view?${queryOf(from, to)}&masking=${masking}`}
      />
    </div>
  );
}
