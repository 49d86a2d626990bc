import {
  Archive,
  CircleCheck,
  CircleHelp,
  CircleX,
  ClockAlert,
  FileWarning,
  FileX,
  Lock,
  type LucideIcon,
  Radar,
  ShieldAlert,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import {
  type Concern,
  type DoubtKind,
  type Health,
  type HealthFilter,
  healthLabels,
  type TroubleKind,
} from "@/lib/insight/health/model";
import type { Signals } from "@/lib/insight/health/signals";
import type { AppStatus } from "@/lib/state/apps/status";

export interface Look {
  tone: Tone;
  /** For the icon where it stands alone. */
  colour: string;
  Icon: LucideIcon;
}

const danger = { tone: "danger", colour: "text-danger" } as const;
const warning = { tone: "warning", colour: "text-warning" } as const;
const neutral = { tone: "neutral", colour: "text-fg-subtle" } as const;
const unknown = { ...neutral, Icon: CircleHelp };

/** Each has this colour on every screen, but see `lookOfConcern`. */
export const healthLooks: Record<HealthFilter | DoubtKind, Look> = {
  deleted: { ...danger, Icon: Trash2 },
  failed: { ...danger, Icon: CircleX },
  unreadable: { ...danger, Icon: FileWarning },
  unreviewed: { ...danger, Icon: ShieldAlert },
  drifted: { ...warning, Icon: Radar },
  locked: { ...warning, Icon: Lock },
  overdue: { ...warning, Icon: ClockAlert },
  fine: { tone: "success", colour: "text-success", Icon: CircleCheck },
  retired: { ...neutral, Icon: Archive },
  unknown,
  source: unknown,
  refused: { ...warning, Icon: FileX },
  reading: unknown,
  "check-failed": unknown,
  external: unknown,
  new: unknown,
};

/** Drift with a high finding is red, as on its own page. */
export function lookOfConcern(kind: TroubleKind | DoubtKind, { drift }: Pick<Signals, "drift">): Look {
  return { ...healthLooks[kind], ...(kind === "drifted" && drift?.severity === "high" && danger) };
}

function ConcernBadge({
  concern: { kind, detail, href },
  signals,
}: {
  concern: Concern<TroubleKind | DoubtKind>;
  signals: Signals;
}): ReactNode {
  const { tone, Icon } = lookOfConcern(kind, signals);
  return (
    <Link href={href} title={detail} className="flex rounded-md py-0.5 hover:opacity-80">
      <Badge tone={tone}>
        <Icon aria-hidden /> {healthLabels[kind]}
      </Badge>
    </Link>
  );
}

/** Each trouble and doubt is a link to its cause. Having none is said quietly, since it is most rows. */
export function HealthBadges({
  health,
  signals,
  status,
}: {
  health: Health;
  signals: Signals;
  status: AppStatus;
}): ReactNode {
  const concerns = [...health.troubles, ...health.doubts];
  const { Icon, colour } = healthLooks[health.status];
  return (
    <span className="flex flex-wrap items-center gap-x-1">
      {concerns.map((concern) => (
        <ConcernBadge key={concern.kind} concern={concern} signals={signals} />
      ))}
      {concerns.length === 0 && (
        <span className="inline-flex items-center gap-1 px-1.5 text-fg-muted text-xs">
          <Icon aria-hidden className={`size-3 ${colour}`} />
          {health.status === "fine" ? healthLabels.fine : status === "deleted" ? "Retired" : "Emptied"}
        </span>
      )}
    </span>
  );
}
