import type { ReactNode } from "react";
import { Owners } from "@/components/owners/app-profile";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { type LastApply, MOST_PLANS, type Strip } from "@/lib/insight/health/strip";
import { planPath } from "@/lib/review/plans/links";
import type { AppStatus } from "@/lib/state/apps/status";
import { DriftNote } from "./drift-note";
import { HealthBadges } from "./health-badge";

const endings: Record<LastApply["state"], string> = {
  running: "Running, begun",
  succeeded: "Succeeded",
  failed: "Failed",
  lost: "Failed",
};

function Cell({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="wrap-anywhere min-w-0">
      <dt className="text-fg-subtle text-xs">{label}</dt>
      <dd className="flex min-h-6 items-center">{children}</dd>
    </div>
  );
}

function Nothing({ children }: { children: ReactNode }): ReactNode {
  return <span className="text-fg-muted">{children}</span>;
}

function OpenPlans({ appId, plans }: { appId: string; plans: Strip["plans"] }): ReactNode {
  if (!plans) return <Nothing>None sent yet, so writes are not reviewed</Nothing>;
  if (plans.open === 0) return <Nothing>None</Nothing>;
  return (
    <Link href={`/apps/${appId}/plans`} className="link">
      {plans.open}
      {plans.open === MOST_PLANS && " or more"} open
      {plans.stale > 0 && `, ${plans.stale === plans.open ? (plans.open > 1 ? "all " : "") : `${plans.stale} `}stale`}
    </Link>
  );
}

function Applied({ apply }: { apply: LastApply | null }): ReactNode {
  if (!apply) return <Nothing>None from a reviewed plan</Nothing>;
  const ending = endings[apply.state];
  return (
    <Link href={`${planPath(apply.planId)}#apply`} className="hover:underline">
      <span className={ending === endings.failed ? "font-medium text-danger" : undefined}>{ending}</span>{" "}
      <Time value={apply.at} />
      {apply.by && <span className="text-fg-muted">, by {apply.by}</span>}
    </Link>
  );
}

export function AppStrip({ appId, status, strip }: { appId: string; status: AppStatus; strip: Strip }): ReactNode {
  const { health, signals, profile, plans, lastApply } = strip;
  const { people, groups } = profile.owners;
  return (
    <section aria-label="At a glance" className="-mt-2 mb-2 rounded-lg border bg-surface px-4 py-2 text-[13px]">
      <dl className="flex flex-wrap gap-x-10 gap-y-1.5 max-sm:gap-x-6">
        <Cell label="Health">
          <HealthBadges health={health} signals={signals} status={status} />
        </Cell>
        <Cell label="Owners">
          {people.length + groups.length > 0 ? <Owners owners={profile.owners} /> : <Nothing>None named</Nothing>}
        </Cell>
        <Cell label="Open plans">
          <OpenPlans appId={appId} plans={plans} />
        </Cell>
        <Cell label="Last apply">
          <Applied apply={lastApply} />
        </Cell>
        <Cell label="Drift">
          {signals.drift ? <DriftNote appId={appId} drift={signals.drift} /> : <Nothing>Never checked</Nothing>}
        </Cell>
      </dl>
    </section>
  );
}
