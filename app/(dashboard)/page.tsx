import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { AppFilter } from "@/components/apps/app-filter";
import { AppTable } from "@/components/apps/app-table";
import { HealthFilter } from "@/components/apps/health-filter";
import { KeepFresh } from "@/components/apps/keep-fresh";
import { NeedsAttention } from "@/components/apps/needs-attention";
import { SourceNotices } from "@/components/apps/source-notices";
import { GettingStarted } from "@/components/backend/getting-started";
import { FirstRun } from "@/components/first-run/first-run";
import { ButtonLink } from "@/components/ui/button";
import { Card, CardHeader } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { ListKeys } from "@/components/ui/list-keys";
import { PageHeader } from "@/components/ui/page-header";
import { plural } from "@/lib/core/text/words";
import { healthFilters } from "@/lib/insight/health/model";
import { getOverview, type OverviewQuery } from "@/lib/insight/health/overview";
import { orRefusalPage, type PageProps, pageContext, pageSourceIsFailing, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Apps" };

function hrefOf({ q, path, all, health = [], page }: OverviewQuery): string {
  const entries = Object.entries({
    path,
    q,
    health: health.join(),
    all: all ? "1" : "",
    page: page > 1 ? String(page) : "",
  }).filter(([, value]) => value);
  return entries.length > 0 ? `/?${new URLSearchParams(entries)}` : "/";
}

export default async function AppsPage(props: PageProps): Promise<ReactNode> {
  const context = await pageContext();
  const params = await queryOf(props);
  const page = Math.max(1, Math.trunc(Number(params.get("page"))) || 1);
  const asked = params.getAll("health").flatMap((list) => list.split(","));
  const health = healthFilters.filter((filter) => asked.includes(filter));
  const query = {
    q: params.get("q")?.trim() ?? "",
    path: params.get("path") ?? "",
    all: params.has("all"),
    health,
    page,
  };
  const overview = await orRefusalPage(getOverview(context, query));
  const { total, listed, counts, pinned, groups, pages } = overview;
  const { retired = 0 } = counts;
  const link = (change: Partial<OverviewQuery>): string => hrefOf({ ...query, page: 1, ...change });
  return (
    <>
      <PageHeader title={query.path || "Apps"} breadcrumbs={query.path ? [{ label: "Apps", href: "/" }] : undefined} />
      <div className="space-y-4">
        <KeepFresh />
        <ListKeys />
        <SourceNotices context={context} />
        {query.path === "" && page === 1 && health.length === 0 && (
          <>
            <NeedsAttention context={context} overview={overview} />
            <FirstRun context={context} />
          </>
        )}
        {total === 0 ? (
          <GettingStarted context={context} failing={await pageSourceIsFailing()} />
        ) : (
          <Card>
            <CardHeader
              title={query.path ? `In ${query.path}` : plural(listed, "app")}
              actions={
                <>
                  {retired > 0 && query.q === "" && health.length === 0 && (
                    <ButtonLink variant="ghost" scroll={false} href={link({ all: !query.all })}>
                      {query.all ? "Hide" : "Show"} {retired.toLocaleString("en")} retired
                    </ButtonLink>
                  )}
                  <AppFilter key={query.path} applied={query.q} />
                </>
              }
            />
            <HealthFilter counts={counts} chosen={health} hrefOf={(chosen) => link({ health: chosen })} />
            {groups.length + pinned.length > 0 ? (
              <AppTable
                pinned={pinned}
                groups={groups}
                hrefOfPath={(path) => link({ path })}
                severalSources={context.runtime.sources.length > 1}
              />
            ) : (
              <EmptyState icon={<SearchX />} title="No app to show">
                {health.length > 0
                  ? "No app here has that health."
                  : query.q
                    ? "No name or workspace contains that. To look inside states, use Search."
                    : "Whatever is here has been deleted or emptied."}
              </EmptyState>
            )}
          </Card>
        )}
        {pages > 1 && (
          <nav aria-label="Pages" className="flex items-center justify-center gap-3 text-fg-muted">
            {page > 1 && <ButtonLink href={link({ page: page - 1 })}>Previous</ButtonLink>}
            Page {page} of {pages}
            {page < pages && <ButtonLink href={link({ page: page + 1 })}>Next</ButtonLink>}
          </nav>
        )}
      </div>
    </>
  );
}
