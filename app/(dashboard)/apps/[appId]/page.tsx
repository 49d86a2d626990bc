import { PackageOpen } from "lucide-react";
import type { ReactNode } from "react";
import { VersionFrame } from "@/components/history/version-frame";
import { ResourceBrowser } from "@/components/resources/resource-browser";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { can } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import { appTitle } from "@/lib/server/routes/app-title";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { withApp } from "@/lib/state/apps/service";
import { openResources, type VersionView, viewVersion } from "@/lib/state/browse/version-page";

export const generateMetadata = appTitle();

async function Resources({
  context,
  view,
  wanted,
}: {
  context: Context;
  view: VersionView;
  wanted: string | null;
}): Promise<ReactNode> {
  const { app } = view.detail;
  if (view.version?.status !== "indexed") return null;
  const scope = { appId: app.id, versionId: view.version.id, canReveal: can(context.actor, "reveal", app) };
  const opening = await openResources(context, app.id, scope.versionId, wanted);
  if (opening) return <ResourceBrowser key={`${scope.versionId} ${app.scrubsDone}`} scope={scope} {...opening} />;
  return (
    <Card>
      <EmptyState icon={<PackageOpen />} title="This state holds no resources">
        Everything in it was removed, or nothing has been created yet. History shows what it held before.
      </EmptyState>
    </Card>
  );
}

export default async function AppPage(props: PageProps<"appId">): Promise<ReactNode> {
  const context = await pageContext();
  const query = await queryOf(props);
  const view = await orRefusalPage(viewVersion(context, (await props.params).appId, query));
  return (
    <VersionFrame actor={context.actor} view={view} tab="resources">
      <Resources context={withApp(context, view.detail.app, view.version)} view={view} wanted={query.get("resource")} />
    </VersionFrame>
  );
}
