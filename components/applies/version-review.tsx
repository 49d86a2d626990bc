import { Check, CircleDashed, CircleX, ShieldAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { outcomeLabels, type ReviewOutcome } from "@/lib/review/attribution/outcomes";
import type { VersionReview as Review } from "@/lib/review/attribution/tables";
import { DifferenceDialog } from "./difference-dialog";

const looks: Record<ReviewOutcome, { tone: Tone; icon?: ReactNode; meaning: string }> = {
  "as-approved": {
    tone: "success",
    icon: <Check />,
    meaning: "This state is what the approved plan said it would be.",
  },
  partly: { tone: "warning", icon: <CircleDashed />, meaning: "This state holds only part of the approved plan." },
  differs: { tone: "danger", icon: <TriangleAlert />, meaning: "This state holds something the plan did not say." },
  unverified: {
    tone: "warning",
    meaning: "An approved plan was applied, but not all of this state could be compared with it.",
  },
  "apply-failed": {
    tone: "danger",
    icon: <CircleX />,
    meaning: "The apply that wrote this state did not succeed, so what it records may be unfinished.",
  },
  unreviewed: { tone: "danger", icon: <ShieldAlert />, meaning: "No approved plan accounts for this write." },
  unchanged: { tone: "neutral", meaning: "No managed resource or output changed." },
  rollback: { tone: "info", meaning: "Written in Statehouse, by a rollback or by restoring some resources." },
  import: { tone: "neutral", meaning: "Brought in by statehouse import." },
  "before-statehouse": { tone: "neutral", meaning: "Written before Statehouse watched this source." },
};

export function OutcomeBadge({ outcome }: { outcome: ReviewOutcome }): ReactNode {
  const { tone, icon, meaning } = looks[outcome];
  return (
    <Badge tone={tone} title={meaning}>
      {icon}
      {outcomeLabels[outcome]}
    </Badge>
  );
}

type Shown = Pick<
  Review,
  "versionId" | "outcome" | "planId" | "planTitle" | "approvers" | "aroundGate" | "differenceCount"
> &
  Partial<Pick<Review, "differences">>;

/** What accounts for a state version. History from before Statehouse draws nothing, since it would be every row. */
export function VersionReview({ review }: { review: Shown | null | undefined }): ReactNode {
  if (!review || review.outcome === "before-statehouse") return null;
  return (
    <span className="inline-flex min-w-0 max-w-full flex-wrap items-center gap-x-2 gap-y-1">
      <OutcomeBadge outcome={review.outcome} />
      {review.planId && (
        <Link
          href={`/plans/${review.planId}`}
          title={`Approved by ${review.approvers.join(", ") || "rule"}`}
          className="wrap-anywhere relative min-w-0 text-accent hover:underline"
        >
          {review.planTitle || "Plan"}
        </Link>
      )}
      {(review.differenceCount > 0 || Boolean(review.differences?.length)) && (
        <DifferenceDialog versionId={review.versionId} count={review.differenceCount} />
      )}
      {review.aroundGate && (
        <span
          className="text-fg-subtle text-xs"
          title="It was not run by statehouse plan apply. The new state was matched to the plan by its content."
        >
          applied directly
        </span>
      )}
    </span>
  );
}
