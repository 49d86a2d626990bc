import { ArrowLeftRight, ArrowRight, ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { AppHeader } from "@/components/apps/app-header";
import { DiffView } from "@/components/diff/diff-view";
import { UnreviewedNotice } from "@/components/explanations/unreviewed-notice";
import { VersionNotice } from "@/components/history/version-notice";
import { VersionPicker } from "@/components/history/version-picker";
import { WriteLine } from "@/components/history/write-line";
import { MaskingScope } from "@/components/masking/scope";
import { MovedNotice } from "@/components/moves/moved-notice";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { can } from "@/lib/core/permissions/access";
import { loadWrites } from "@/lib/insight/estate/writes";
import { exchangesOf } from "@/lib/insight/moves/exchanges";
import { movesIn } from "@/lib/insight/moves/service";
import { openingOf } from "@/lib/platform/diffs/reading";
import { appTitle } from "@/lib/server/routes/app-title";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { diffPath } from "@/lib/state/apps/links";
import { withApp } from "@/lib/state/apps/service";
import { versionChoices } from "@/lib/state/browse/choices";
import { choosePair, diffVersions } from "@/lib/state/browse/compare";
import { isReadable } from "@/lib/state/browse/versions";
import { getCurrentAppDetail } from "@/lib/state/locks/current";

export const generateMetadata = appTitle("Diff");

export default async function DiffPage(props: PageProps<"appId">): Promise<ReactNode> {
  const context = await pageContext();
  const { appId } = await props.params;
  const query = await queryOf(props);
  const detail = await orRefusalPage(getCurrentAppDetail(context, appId));
  const { from, to } = await orRefusalPage(
    choosePair(withApp(context, detail.app, detail.head), appId, {
      from: query.get("from") ?? undefined,
      to: query.get("to") ?? undefined,
    }),
  );
  const [choices, writes] = await Promise.all([
    versionChoices(context, appId, [from, to]),
    loadWrites(context.runtime.db, [to.id]),
  ]);
  const write = writes.get(to.id);
  const newer = choices[choices.findIndex(({ id }) => id === to.id) - 1];
  const pair = { ...(from && { from: from.id }), to: to.id };
  const source = `/api/v1/apps/${appId}/diff/view?${new URLSearchParams(pair)}`;
  const readable = isReadable(to) && (!from || isReadable(from));
  const isOneStep = (from?.id ?? null) === to.comparedTo;
  const exchanges = isOneStep ? exchangesOf(await movesIn(context, [to.id]), to.id) : [];
  return (
    <>
      <AppHeader detail={detail} tab="history" ofOneWrite />
      <div className="mb-4 flex flex-wrap items-center gap-2 print:hidden">
        <VersionPicker label="From" choices={choices} value={from?.id} parameter="from" keep={pair} />
        <ArrowRight aria-hidden className="size-4 text-fg-subtle max-sm:hidden" />
        <VersionPicker label="To" choices={choices} value={to.id} parameter="to" keep={pair} />
        {from && (
          <ButtonLink variant="ghost" href={diffPath(appId, from.id, to.id)}>
            <ArrowLeftRight aria-hidden /> Swap
          </ButtonLink>
        )}
        <div className="flex gap-2 sm:ml-auto">
          {from && (
            <ButtonLink href={diffPath(appId, from.id)}>
              <ChevronLeft aria-hidden /> Earlier change
            </ButtonLink>
          )}
          {newer && (
            <ButtonLink href={diffPath(appId, newer.id)}>
              Later change <ChevronRight aria-hidden />
            </ButtonLink>
          )}
        </div>
      </div>
      <div className="mb-4 space-y-2 empty:hidden">
        {write && <WriteLine appId={appId} write={write} isWholeDiff={isOneStep} />}
        {from && !isReadable(from) && <VersionNotice app={detail.app} version={from} />}
        <VersionNotice app={detail.app} version={to} />
        <UnreviewedNotice context={context} app={detail.app} version={to} />
        {exchanges.map((exchange) => (
          <MovedNotice key={exchange.direction + exchange.versionId} exchange={exchange} />
        ))}
        {to.summary?.afterArchived && isOneStep && (
          <Callout tone="warning" title="Archived versions come before this one">
            They have not been read, so any of these changes may have been made in one of them.
          </Callout>
        )}
      </div>
      {readable && (
        <MaskingScope appId={appId} isAdmin={can(context.actor, "admin")}>
          <DiffView
            key={`${source} ${detail.app.scrubsDone}`}
            opening={
              await openingOf(
                context.runtime,
                await diffVersions(context.runtime, detail.app, { before: from, after: to }),
                query,
              )
            }
            source={source}
          />
        </MaskingScope>
      )}
    </>
  );
}
