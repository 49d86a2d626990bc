import type { ReactNode } from "react";
import { AppProfile } from "@/components/owners/app-profile";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import { isExternal } from "@/lib/core/terraform/external-state";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { stripOf } from "@/lib/insight/health/strip";
import { pageContext } from "@/lib/server/routes/page";
import type { AppDetail } from "@/lib/state/apps/service";
import { appStatus } from "@/lib/state/apps/status";
import { operationName } from "@/lib/state/apps/version-words";
import { AppAlarms } from "./app-alarms";
import { AppStrip } from "./app-strip";

interface AppHeaderProps {
  detail: AppDetail;
  tab: "resources" | "outputs" | "history" | "plans" | "drift" | "graph" | "audit";
  /** A past version, which the tabs that show one keep to. */
  version?: string;
  actions?: ReactNode;
  /** The page is about one write, and says itself what accounts for it. */
  ofOneWrite?: boolean;
}

/** The top of every page of an app. */
export async function AppHeader({ detail, tab, version, actions, ofOneWrite }: AppHeaderProps): Promise<ReactNode> {
  const context = await pageContext();
  const strip = await stripOf(context, detail);
  const { app, head, locks } = detail;
  const base = `/apps/${app.id}`;
  const at = version && version !== app.headId ? `?version=${version}` : "";
  const [lock] = locks;
  const tabs = [
    { label: "Resources", href: base + at },
    { label: "Outputs", href: `${base}/outputs${at}` },
    { label: "History", href: `${base}/history` },
    { label: "Plans", href: `${base}/plans` },
    { label: "Drift", href: `${base}/drift` },
    { label: "Graph", href: `${base}/graph${at}` },
    { label: "Audit", href: `${base}/audit` },
  ].filter(({ label }) => !isExternal(app) || ["Resources", "Plans", "Drift", "Audit"].includes(label));
  return (
    <div className="mb-4">
      <PageHeader
        title={app.name}
        badges={app.workspace !== DEFAULT_WORKSPACE && <Badge tone="accent">{app.workspace}</Badge>}
        description={
          <>
            <span className="font-mono text-fg-subtle text-xs">
              {isExternal(app) ? app.key : `${app.sourceId} · ${app.key}`}
            </span>
            <AppProfile appId={app.id} profile={strip.profile} />
          </>
        }
        actions={actions}
      />
      <AppStrip appId={app.id} status={appStatus(app, head)} strip={strip} />
      <Tabs tabs={tabs.map((entry) => ({ ...entry, active: entry.label.toLowerCase() === tab }))} />
      <div className="mt-4 space-y-2 empty:hidden">
        <AppAlarms actor={context.actor} app={app} strip={strip} without={ofOneWrite ? "unreviewed" : undefined} />
        {lock && (
          <Callout tone="warning">
            Locked by <strong>{lock.holder.who || "an unknown client"}</strong>
            {lock.holder.operation && ` for ${operationName(lock.holder.operation)}`} since{" "}
            <Time value={lock.since} absolute /> (<Time value={lock.since} />
            ).
          </Callout>
        )}
        {app.problem && (
          <Callout tone="warning" title="Some versions could not be fetched">
            {app.problem}
          </Callout>
        )}
      </div>
    </div>
  );
}
