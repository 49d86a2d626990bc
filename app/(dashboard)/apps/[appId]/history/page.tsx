import { History } from "lucide-react";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { AppHeader } from "@/components/apps/app-header";
import { SourceNotices } from "@/components/apps/source-notices";
import { RemovedHeads } from "@/components/explanations/removed-heads";
import { CompareButton, HistoryPageButton } from "@/components/history/compare-picks";
import { HISTORY_COLUMNS, HistoryRow } from "@/components/history/history-row";
import { WriterCaveat } from "@/components/history/writer";
import { PendingRollbacks } from "@/components/rollback/pending-rollbacks";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { ListKeys } from "@/components/ui/list-keys";
import { can } from "@/lib/core/permissions/access";
import { isExternal } from "@/lib/core/terraform/external-state";
import { exchangesOf } from "@/lib/insight/moves/exchanges";
import { movesIn } from "@/lib/insight/moves/service";
import { getHistory } from "@/lib/review/attribution/history";
import { listRemovals, unreviewedAmong } from "@/lib/review/explanations/list";
import { appTitle } from "@/lib/server/routes/app-title";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { withApp } from "@/lib/state/apps/service";
import { getCurrentAppDetail } from "@/lib/state/locks/current";
import { writtenRollbacks } from "@/lib/writes/rollback/service";

export const generateMetadata = appTitle("History");

export default async function HistoryPage(props: PageProps<"appId">): Promise<ReactNode> {
  const context = await pageContext();
  const { appId } = await props.params;
  const cursor = (await queryOf(props)).get("cursor") ?? undefined;
  const detail = await orRefusalPage(getCurrentAppDetail(context, appId));
  if (isExternal(detail.app)) redirect(`/apps/${appId}`);
  const { items, next } = await orRefusalPage(getHistory(withApp(context, detail.app), appId, cursor));
  const rollbacks = await writtenRollbacks(withApp(context, detail.app), detail.app.id);
  const versionIds = items.map(({ version }) => version.id);
  const [moves, unreviewed, removals] = await Promise.all([
    movesIn(context, versionIds),
    unreviewedAmong(context, detail.app, versionIds),
    listRemovals(context, detail.app),
  ]);
  return (
    <>
      <AppHeader
        detail={detail}
        tab="history"
        actions={items.length > 1 || cursor ? <CompareButton appId={appId} /> : null}
      />
      <div className="space-y-4">
        <SourceNotices context={context} sourceId={detail.app.sourceId} />
        <PendingRollbacks context={withApp(context, detail.app)} appId={appId} />
        {!cursor && <RemovedHeads appId={appId} removals={removals} />}
        <ListKeys />
        <Card>
          {items.length === 0 ? (
            <EmptyState icon={<History />} title="No versions yet">
              Each apply adds one here.
            </EmptyState>
          ) : (
            <>
              <div
                aria-hidden
                className={`hidden gap-x-3 border-b bg-subtle px-4 py-2 font-medium text-fg-muted text-xs lg:grid ${HISTORY_COLUMNS}`}
              >
                <span className="col-start-2">Version</span>
                <span>When</span>
                <span>Who</span>
                <span>Changes</span>
                <span>Plan or rollback</span>
              </div>
              <ol aria-label="Versions" className="divide-y">
                {items.map((line) => (
                  <HistoryRow
                    key={line.version.id}
                    app={detail.app}
                    line={line}
                    unreviewed={unreviewed.get(line.version.id)}
                    exchanges={exchangesOf(moves, line.version.id)}
                    rollback={rollbacks.get(line.version.contentDigest)}
                    mayRollBack={can(context.actor, "rollback", detail.app)}
                  />
                ))}
              </ol>
            </>
          )}
        </Card>
        {items.length > 0 && <WriterCaveat />}
        <div className="flex justify-center gap-2">
          {cursor && <HistoryPageButton cursor={null}>Newest</HistoryPageButton>}
          {next && <HistoryPageButton cursor={next}>Older</HistoryPageButton>}
        </div>
      </div>
    </>
  );
}
