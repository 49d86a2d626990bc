import {
  Archive,
  Check,
  CircleDot,
  CircleHelp,
  CircleX,
  Equal,
  FileDiff,
  History,
  type LucideIcon,
  Play,
  Rocket,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { PlanResult, PlanStatus } from "@/lib/review/plans/model";

interface Look {
  label: string;
  tone: Tone;
  Icon: LucideIcon;
}

export const statusLooks: Record<PlanStatus, Look> = {
  open: { label: "Open", tone: "accent", Icon: CircleDot },
  approved: { label: "Approved", tone: "success", Icon: Check },
  "changes-requested": { label: "Changes requested", tone: "danger", Icon: FileDiff },
  stale: { label: "Stale", tone: "warning", Icon: History },
  applying: { label: "Applying", tone: "info", Icon: Play },
  applied: { label: "Applied", tone: "move", Icon: Rocket },
  failed: { label: "Failed", tone: "danger", Icon: CircleX },
  closed: { label: "Closed", tone: "neutral", Icon: Archive },
};

const appliedLooks: Partial<Record<PlanResult, Look>> = {
  differs: { label: "Result differs", tone: "danger", Icon: TriangleAlert },
  unverified: { label: "Not verified", tone: "warning", Icon: CircleHelp },
  "no-state": { label: "No state stored", tone: "danger", Icon: TriangleAlert },
};

interface Outcome {
  status: PlanStatus;
  result: PlanResult | null;
  noChanges?: boolean;
}

const NO_CHANGES: Look = { label: "No changes", tone: "neutral", Icon: Equal };

/** A plan whose result is in doubt never looks plainly applied. */
export function lookOf({ status, result, noChanges }: Outcome): Look {
  if (noChanges && result !== "differs" && (status === "approved" || status === "applied")) return NO_CHANGES;
  const doubted = result === "differs" || status === "applied";
  return (doubted && result && appliedLooks[result]) || statusLooks[status];
}

export function PlanStatusBadge(outcome: Outcome): ReactNode {
  const { label, tone, Icon } = lookOf(outcome);
  return (
    <Badge tone={tone}>
      <Icon aria-hidden /> {label}
    </Badge>
  );
}

/** One app's result must not hide that the rest of its set still waits, or has failed. */
export function SetStatusBadges({ status, result, noChanges }: Outcome): ReactNode {
  if (status === "applied" || result !== "differs") return <PlanStatusBadge {...{ status, result, noChanges }} />;
  return (
    <span className="inline-flex flex-wrap gap-1.5 sm:justify-end">
      <PlanStatusBadge status={status} result={null} />
      <PlanStatusBadge status="applied" result={result} />
    </span>
  );
}
