import { ArrowUpFromLine } from "lucide-react";
import type { ReactNode } from "react";
import { VersionFrame } from "@/components/history/version-frame";
import { OutputList } from "@/components/resources/output-list";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { can } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import { appTitle } from "@/lib/server/routes/app-title";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { showOutputs, type VersionView, viewVersion } from "@/lib/state/browse/version-page";

export const generateMetadata = appTitle("Outputs");

async function Outputs({
  context,
  view: { detail, version },
}: {
  context: Context;
  view: VersionView;
}): Promise<ReactNode> {
  if (version?.status !== "indexed") return null;
  const scope = { appId: detail.app.id, versionId: version.id, canReveal: can(context.actor, "reveal", detail.app) };
  const { outputs, checks } = await showOutputs(context, scope.appId, scope.versionId);
  const failing = checks.filter(({ status }) => status === "fail" || status === "error");
  return (
    <>
      {failing.map((check) => (
        <Callout key={check.address} tone="warning" title={`${check.address} was failing when this was stored`}>
          {check.problems.join(" ")}
        </Callout>
      ))}
      <Card className="px-2 py-2.5">
        {outputs ? (
          <OutputList key={`${version.id} ${detail.app.scrubsDone}`} scope={scope} outputs={outputs} />
        ) : (
          <EmptyState icon={<ArrowUpFromLine />} title="No outputs">
            The root module's <code>output</code> blocks appear here after an apply.
          </EmptyState>
        )}
      </Card>
    </>
  );
}

export default async function OutputsPage(props: PageProps<"appId">): Promise<ReactNode> {
  const context = await pageContext();
  const view = await orRefusalPage(viewVersion(context, (await props.params).appId, await queryOf(props)));
  return (
    <VersionFrame actor={context.actor} view={view} tab="outputs">
      <Outputs context={context} view={view} />
    </VersionFrame>
  );
}
