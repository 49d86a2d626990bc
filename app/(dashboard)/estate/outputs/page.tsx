import { ArrowLeft, Workflow } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AddDependencyButton } from "@/components/estate/add-dependency";
import { attempt, Problem } from "@/components/estate/attempt";
import { EstateHeader } from "@/components/estate/estate-header";
import { groupByProducer, linkOfDependency, ProducerCard } from "@/components/estate/outputs-map";
import { Pager } from "@/components/estate/pager";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { can } from "@/lib/core/permissions/access";
import { listOutputLinks } from "@/lib/insight/estate/output-links";
import { slicePage } from "@/lib/platform/http/paging";
import { listDependencies } from "@/lib/review/change-sets/dependencies";
import { appsTakingPlans } from "@/lib/review/plans/list";
import { type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { idsOfAppsNamed } from "@/lib/state/apps/named";

export const metadata: Metadata = { title: "Outputs map" };

const PATH = "/estate/outputs";
const READERS_IN_OVERVIEW = 8;

export default async function OutputsPage(props: PageProps): Promise<ReactNode> {
  const [context, params] = [await pageContext(), await queryOf(props)];
  const app = params.get("app");
  const cursor = params.get("cursor") ?? undefined;
  const { value: page, problem } = await attempt(async () => {
    const links = [...(await listOutputLinks(context)), ...(await listDependencies(context)).map(linkOfDependency)];
    if (!app) return slicePage(groupByProducer(links), { limit: 20, cursor });
    const ids = await idsOfAppsNamed(context, app);
    const own = links.filter(
      ({ producer, consumer, target }) => target === app || ids.some((id) => id === producer?.id || id === consumer.id),
    );
    const { items, next } = slicePage(groupByProducer(own).flat(), { limit: 100, cursor });
    return { items: groupByProducer(items), next };
  });
  const isAdmin = can(context.actor, "admin");
  return (
    <>
      <EstateHeader
        description="Which apps read whose outputs, and so are applied after them."
        actions={isAdmin && <AddDependencyButton apps={(await appsTakingPlans(context)).map(({ label }) => label)} />}
      />
      {app && (
        <ButtonLink href={PATH} variant="ghost" size="sm" className="mb-2">
          <ArrowLeft aria-hidden /> Whole map
        </ButtonLink>
      )}
      {problem && (
        <Problem href={PATH} action="Start again">
          {problem}
        </Problem>
      )}
      <div className="space-y-4">
        {page?.items.map((links) => (
          <ProducerCard
            key={links[0]?.producer?.id ?? links[0]?.target}
            links={links}
            isAdmin={isAdmin}
            limit={app ? links.length : READERS_IN_OVERVIEW}
          />
        ))}
        {page?.items.length === 0 && (
          <Card>
            <EmptyState
              icon={<Workflow />}
              title={app ? "This app has no dependency to show" : "No dependencies to show"}
            >
              An app appears here once its state holds a terraform_remote_state data source, a plan is submitted for a
              Terragrunt unit that has dependencies, or an admin adds one.
            </EmptyState>
          </Card>
        )}
      </div>
      <Pager path={PATH} params={params} next={page?.next ?? null} />
    </>
  );
}
