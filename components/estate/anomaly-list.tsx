import { clsx } from "clsx";
import { OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Card, CardHeader } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { type Actor, can } from "@/lib/core/permissions/access";
import { listAnomalies, mayDismiss } from "@/lib/insight/estate/anomalies";
import { type Anomaly, anomalyTitles } from "@/lib/insight/estate/anomaly-model";
import type { Context } from "@/lib/platform/runtime/context";
import { AppLinks } from "./app-link";
import { DismissButton } from "./dismiss-button";

const SHOWN_WITH_APPS = 3;

function AnomalyRow({ anomaly, actor }: { anomaly: Anomaly; actor: Actor }): ReactNode {
  const { id, kind, severity, detail, apps, href, at, dismissed } = anomaly;
  const Icon = severity === "high" ? OctagonAlert : TriangleAlert;
  const verb = dismissed ? "Restore" : "Dismiss";
  return (
    <li className="flex items-start gap-2.5 px-4 py-2.5">
      <Icon
        role="img"
        aria-label={`${severity} severity`}
        className={clsx("mt-0.5 size-4 shrink-0", severity === "high" ? "text-danger" : "text-warning")}
      />
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className="flex flex-wrap items-baseline gap-x-2">
          <Link href={href} className="font-semibold hover:underline">
            {anomalyTitles[kind]}
          </Link>
          <AppLinks apps={apps} />
          {at && <Time value={at} className="text-fg-subtle text-xs" />}
        </p>
        <p className="text-[13px] text-fg-muted">{detail}</p>
        {dismissed && (
          <p className="text-fg-subtle text-xs">
            Dismissed by {dismissed.by} <Time value={dismissed.at} />
          </p>
        )}
      </div>
      {mayDismiss(actor, anomaly) && (
        <DismissButton ids={[id]} dismissed={!dismissed} label={`${verb}: ${anomalyTitles[kind]}, ${apps[0]?.name}`}>
          {verb}
        </DismissButton>
      )}
    </li>
  );
}

export function AnomalyRows({ anomalies, actor }: { anomalies: Anomaly[]; actor: Actor }): ReactNode {
  return (
    <ul aria-label="Anomalies" className="divide-y">
      {anomalies.map((anomaly) => (
        <AnomalyRow key={anomaly.id} anomaly={anomaly} actor={actor} />
      ))}
    </ul>
  );
}

/** The gravest few, for the Apps screen. */
export async function AnomalyList({ context }: { context: Context }): Promise<ReactNode> {
  if (!can(context.actor, "view", "any")) return null;
  const open = (await listAnomalies(context, { glance: true })).filter(({ dismissed }) => !dismissed);
  if (open.length === 0) return null;
  return (
    <Card>
      <CardHeader
        title="Looks wrong"
        actions={
          <Link href="/estate/anomalies" className="link text-[13px]">
            {open.length > SHOWN_WITH_APPS ? `See all ${open.length.toLocaleString("en")}` : "All anomalies"}
          </Link>
        }
      />
      <AnomalyRows anomalies={open.slice(0, SHOWN_WITH_APPS)} actor={context.actor} />
    </Card>
  );
}
