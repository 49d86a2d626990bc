import { Folder, Layers, Star } from "lucide-react";
import type { ReactNode } from "react";
import { ChangeSummary } from "@/components/history/change-summary";
import { Writer } from "@/components/history/writer";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Sparkline } from "@/components/ui/sparkline";
import { Table, TBody, Td, THead, Th, Tr } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { appLabel, DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import { ACTIVITY_DAYS, type AppRow } from "@/lib/insight/health/overview";
import { appPath, diffPath } from "@/lib/state/apps/links";
import type { AppGroup } from "@/lib/state/browse/grouping";
import { DriftNote } from "./drift-note";
import { HealthBadges } from "./health-badge";
import { PinButton } from "./pin-button";

interface AppTableProps {
  pinned: AppRow[];
  groups: AppGroup<AppRow>[];
  hrefOfPath: (path: string) => string;
  severalSources: boolean;
}

function Row({ app, showSource, showDrift }: { app: AppRow; showSource: boolean; showDrift: boolean }): ReactNode {
  const written = app.activity.reduce((sum, count) => sum + count, 0);
  return (
    <Tr>
      <Td className="w-px sm:w-44">
        <HealthBadges health={app.health} signals={app.signals} status={app.status} />
      </Td>
      <Td className="pl-0">
        <div className="flex items-center gap-2">
          <PinButton appId={app.id} name={appLabel(app)} pinned={app.pinned} />
          <div className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-0.5">
            <Link data-row href={appPath(app.id)} title={app.key} className="wrap-anywhere font-medium hover:underline">
              {app.name}
              {app.workspace !== DEFAULT_WORKSPACE && (
                <>
                  {" "}
                  <Badge tone="accent" className="ml-1">
                    {app.workspace}
                  </Badge>
                </>
              )}
              {app.qualifier && <span className="font-normal text-fg-muted"> [{app.qualifier}]</span>}
            </Link>
            {(app.status === "encrypted" || app.status === "archived") && (
              <Badge>{app.status === "encrypted" ? "Encrypted" : "Archived"}</Badge>
            )}
            {showSource && !app.qualifier?.startsWith(app.sourceId) && (
              <span className="wrap-anywhere text-fg-subtle text-xs">{app.sourceId}</span>
            )}
          </div>
        </div>
      </Td>
      <Td className="text-right text-fg-muted tabular-nums max-sm:hidden">
        {app.resources?.toLocaleString("en") ?? "–"}
      </Td>
      <Td className="whitespace-nowrap text-fg-muted max-sm:hidden sm:pl-8">
        {app.changedAt && <Time value={app.changedAt} />}
      </Td>
      <Td className="max-md:hidden">
        {app.summary && app.headId && (
          <Link href={diffPath(app.id, app.headId)} className="hover:underline">
            <ChangeSummary summary={app.summary} />
          </Link>
        )}
      </Td>
      {showDrift && (
        <Td className="whitespace-nowrap py-1 text-fg-muted text-xs max-md:hidden">
          {app.drift && <DriftNote stacked appId={app.id} drift={app.drift} />}
        </Td>
      )}
      <Td className="text-fg-muted max-lg:hidden">
        <Writer writer={app.writer} brief />
      </Td>
      <Td className="w-36 max-xl:hidden">
        <Sparkline
          className="h-5 w-28"
          values={app.activity}
          label={`${plural(written, "version")} in ${ACTIVITY_DAYS} days`}
        />
      </Td>
    </Tr>
  );
}

function Heading({ icon, children }: { icon: ReactNode; children: ReactNode }): ReactNode {
  return (
    <tr className="border-t bg-subtle/60">
      <th scope="rowgroup" colSpan={8} className="px-4 py-1.5 font-normal text-fg-muted text-xs">
        <span className="flex flex-wrap items-center gap-x-2 [&_svg]:mx-[5px] [&_svg]:size-3.5">
          {icon}
          {children}
        </span>
      </th>
    </tr>
  );
}

export function AppTable({ pinned, groups, hrefOfPath, severalSources }: AppTableProps): ReactNode {
  const showDrift = [...pinned, ...groups.flatMap(({ apps }) => apps)].some(({ drift }) => drift);
  const rowsOf = (apps: AppRow[]): ReactNode =>
    apps.map((app) => <Row key={app.id} app={app} showSource={severalSources} showDrift={showDrift} />);
  return (
    <Table>
      <THead>
        <Tr>
          <Th>Health</Th>
          <Th className="pl-2">App</Th>
          <Th className="text-right max-sm:hidden">Resources</Th>
          <Th className="max-sm:hidden sm:pl-8">Last change</Th>
          <Th className="max-md:hidden">What changed</Th>
          {showDrift && <Th className="max-md:hidden">Drift</Th>}
          <Th className="max-lg:hidden">Written by</Th>
          <Th className="max-xl:hidden">Last {ACTIVITY_DAYS} days</Th>
        </Tr>
      </THead>
      {pinned.length > 0 && (
        <TBody>
          <Heading icon={<Star aria-hidden />}>
            <span className="font-semibold">Pinned</span>
          </Heading>
          {rowsOf(pinned)}
        </TBody>
      )}
      {groups.map(({ path, ofWorkspaces, total, apps }) => (
        <TBody key={path}>
          {path === "" && pinned.length > 0 && (
            <Heading icon={<Layers aria-hidden />}>
              <span className="font-semibold">All apps</span>
            </Heading>
          )}
          {path !== "" && (
            <Heading icon={ofWorkspaces ? <Layers aria-hidden /> : <Folder aria-hidden />}>
              <span className="wrap-anywhere font-semibold">{path}</span>
              {plural(total, ofWorkspaces ? "workspace" : "app")}
              {apps.length < total && (
                <Link href={hrefOfPath(path)} className="link ml-auto">
                  Show all {total.toLocaleString("en")}
                </Link>
              )}
            </Heading>
          )}
          {rowsOf(apps)}
        </TBody>
      ))}
    </Table>
  );
}
