import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { outcomeLabels, type ReviewOutcome } from "@/lib/review/attribution/outcomes";

const tones: Partial<Record<ReviewOutcome, Tone>> = {
  "as-approved": "success",
  "apply-failed": "warning",
  partly: "warning",
  differs: "danger",
  unreviewed: "warning",
  rollback: "info",
};

export function OutcomeBadge({ outcome }: { outcome: ReviewOutcome }): ReactNode {
  return <Badge tone={tones[outcome]}>{outcomeLabels[outcome]}</Badge>;
}
