import { Download, FileText } from "lucide-react";
import type { ReactNode } from "react";
import { orBadQuery } from "@/components/audit/bad-query";
import { ChangeTable } from "@/components/audit/change-table";
import { FilterBar } from "@/components/audit/filter-bar";
import { PrintButton } from "@/components/audit/print-button";
import { ReportSummary } from "@/components/audit/report-summary";
import { ButtonLink, buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { PageHeader } from "@/components/ui/page-header";
import { can } from "@/lib/core/permissions/access";
import { plural } from "@/lib/core/text/words";
import { periodFilter, withQuery } from "@/lib/insight/audit/filter";
import { changeReport } from "@/lib/insight/audit/report";
import { appChoices } from "@/lib/insight/audit/service";
import { parseInput } from "@/lib/platform/http/body";
import type { Context } from "@/lib/platform/runtime/context";
import { type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Change report" };

const PATH = "/audit/report";
const PART_SIZE = 1000;

async function renderReport(context: Context, query: URLSearchParams): Promise<ReactNode> {
  const chosen = parseInput(periodFilter, Object.fromEntries(query));
  const report = await changeReport(context, { ...chosen, cursor: query.get("cursor") ?? undefined, limit: PART_SIZE });
  const scope = { app: chosen.app, from: report.from, to: report.to };
  const choices = await appChoices(context);
  const everyApp = can(context.actor, "view") ? "all apps" : `the apps that ${context.actor.name} may see`;
  const covered = choices.find(({ value }) => value === scope.app)?.label ?? scope.app ?? everyApp;
  const madeAt = new Date().toISOString().slice(0, 16).replace("T", " ");
  return (
    <>
      <PageHeader
        breadcrumbs={[{ label: "Audit", href: "/audit" }]}
        title="Change report"
        description={`${plural(report.total, "state change")} in ${covered}, from ${scope.from} to ${scope.to} (UTC).`}
        actions={
          <>
            <a href={withQuery("/api/v1/audit/report/export", scope)} className={buttonClass()}>
              <Download aria-hidden /> CSV
            </a>
            <PrintButton />
          </>
        }
      />
      <FilterBar path={PATH} selects={[{ name: "app", label: "App", any: "All apps", choices }]} values={scope} />
      <ReportSummary report={report} app={scope.app} />
      <Card className="print:overflow-visible print:rounded-none print:border-0 print:shadow-none print:*:overflow-visible">
        {report.items.length > 0 ? (
          <ChangeTable changes={report.items} />
        ) : (
          <EmptyState icon={<FileText />} title="No state changed in this period">
            Choose earlier dates to look further back.
          </EmptyState>
        )}
      </Card>
      <nav aria-label="Parts" className="mt-4 flex justify-center gap-2 empty:hidden">
        {report.offset > 0 && <ButtonLink href={withQuery(PATH, scope)}>First part</ButtonLink>}
        {report.next && <ButtonLink href={withQuery(PATH, { ...scope, cursor: report.next })}>Next part</ButtonLink>}
      </nav>
      <p className="mt-4 text-fg-subtle text-xs">
        Made for {context.actor.name} at {madeAt} UTC. Unreviewed changes come first, then those that differ from their
        plan, then the rest, each oldest first.
      </p>
    </>
  );
}

export default async function ReportPage(props: PageProps): Promise<ReactNode> {
  return orBadQuery(PATH, renderReport(await pageContext(), await queryOf(props)));
}
