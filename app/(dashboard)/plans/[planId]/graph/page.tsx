import type { Metadata } from "next";
import type { ReactNode } from "react";
import { GraphScreen } from "@/components/graph/graph-screen";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import { diffLink } from "@/lib/core/diff-view/query";
import { appLabel } from "@/lib/core/terraform/workspace";
import { planGraphQuery } from "@/lib/insight/graph/model";
import { getPlanGraph } from "@/lib/insight/graph/service";
import { planPath } from "@/lib/review/plans/service";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { appPath } from "@/lib/state/apps/links";

export const metadata: Metadata = { title: "Plan graph" };

export default async function PlanGraphPage(props: PageProps<"planId">): Promise<ReactNode> {
  const [context, { planId }] = [await pageContext(), await props.params];
  const query = planGraphQuery.safeParse(Object.fromEntries(await queryOf(props))).data ?? {};
  const { detail, revision, view } = await orRefusalPage(getPlanGraph(context, planId, query));
  const changes = planPath(planId, { revision: query.revision });
  return (
    <>
      <PageHeader
        breadcrumbs={[
          { label: "Plans", href: "/plans" },
          { label: appLabel(detail.app), href: appPath(detail.app.id) },
          { label: "Graph" },
        ]}
        title={detail.plan.title}
        badges={<Badge>Revision {revision}</Badge>}
        actions={<ButtonLink href={changes}>Back to the plan</ButtonLink>}
      />
      <GraphScreen
        view={view}
        query={query}
        path={`/plans/${planId}/graph`}
        fixed={{ revision: query.revision?.toString() }}
        detail={{ label: "Show in the plan", hrefOf: (key) => diffLink(changes, key) }}
      />
    </>
  );
}
