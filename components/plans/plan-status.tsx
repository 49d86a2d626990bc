import { Archive, Check, CircleDot, CircleX, FileDiff, History, type LucideIcon, Play, Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { PlanStatus } from "@/lib/review/plans/model";

export const statusLooks: Record<PlanStatus, { label: string; tone: Tone; Icon: LucideIcon }> = {
  open: { label: "Open", tone: "accent", Icon: CircleDot },
  approved: { label: "Approved", tone: "success", Icon: Check },
  "changes-requested": { label: "Changes requested", tone: "danger", Icon: FileDiff },
  stale: { label: "Stale", tone: "warning", Icon: History },
  applying: { label: "Applying", tone: "info", Icon: Play },
  applied: { label: "Applied", tone: "move", Icon: Rocket },
  failed: { label: "Failed", tone: "danger", Icon: CircleX },
  closed: { label: "Closed", tone: "neutral", Icon: Archive },
};

export function PlanStatusBadge({ status }: { status: PlanStatus }): ReactNode {
  const { label, tone, Icon } = statusLooks[status];
  return (
    <Badge tone={tone}>
      <Icon aria-hidden /> {label}
    </Badge>
  );
}
