import { Download, FileArchive, FileText } from "lucide-react";
import type { ReactNode } from "react";
import { ActiveFilters } from "@/components/audit/active-filters";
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
import { reportFilter, withQuery } from "@/lib/insight/audit/filter";
import { inUtc, momentInWords, presets } from "@/lib/insight/audit/period";
import { type ChangeReport, changeReport } from "@/lib/insight/audit/report";
import { parseInput } from "@/lib/platform/http/body";
import type { Context } from "@/lib/platform/runtime/context";
import { type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Change report" };

const PATH = "/audit/report";
const PART_SIZE = 1000;

function appsInWords({ actor }: Context, { apps, pattern }: ChangeReport): string {
  const matching = pattern ? ` matching ${pattern}` : "";
  return `${plural(apps, "app")}${matching}${can(actor, "view") ? "" : ` that ${actor.name} may see`}`;
}

async function renderReport(context: Context, query: URLSearchParams): Promise<ReactNode> {
  const chosen = parseInput(reportFilter, Object.fromEntries(query));
  const report = await changeReport(context, { ...chosen, cursor: query.get("cursor") ?? undefined, limit: PART_SIZE });
  const { from, to } = report;
  const apps = { app: report.app?.id, pattern: report.pattern ?? undefined };
  const scope = { ...apps, from, to };
  const values = { ...chosen, ...apps };
  const covered = report.app?.label ?? appsInWords(context, report);
  return (
    <>
      <PageHeader
        breadcrumbs={[{ label: "Audit", href: "/audit" }]}
        title="Change report"
        description={`${plural(report.total, "state change")} in ${covered}, from ${momentInWords(from)} to ${momentInWords(to)}.`}
        actions={
          <>
            <a href={withQuery("/api/v1/audit/report/export", scope)} className={buttonClass()}>
              <Download aria-hidden /> CSV
            </a>
            <PrintButton />
            <a
              href={withQuery("/api/v1/audit/evidence", scope)}
              title="A zip file of this report and the audit log. An auditor's also has who had access, and the rules' history."
              className={buttonClass({ variant: "primary" })}
            >
              <FileArchive aria-hidden /> Download evidence
            </a>
          </>
        }
      />
      <FilterBar path={PATH} values={values} ends={{ from, to }} anyTime={presets["last-30-days"]} withPattern />
      <ActiveFilters path={PATH} values={values} words={{ app: report.app?.label }} />
      <ReportSummary report={report} />
      <Card className="print:overflow-visible print:rounded-none print:border-0 print:shadow-none print:*:overflow-visible">
        {report.items.length > 0 ? (
          <ChangeTable changes={report.items} reader={context.actor} />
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
        Made for {context.actor.name} at {inUtc(new Date())}. Unreviewed changes come first, then those that differ from
        their plan, then the rest, each oldest first.
      </p>
    </>
  );
}

export default async function ReportPage(props: PageProps): Promise<ReactNode> {
  return orBadQuery(PATH, renderReport(await pageContext(), await queryOf(props)));
}
