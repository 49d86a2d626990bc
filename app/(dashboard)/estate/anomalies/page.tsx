import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AnomalyRows } from "@/components/estate/anomaly-list";
import { attempt, Problem } from "@/components/estate/attempt";
import { DismissButton } from "@/components/estate/dismiss-button";
import { EstateHeader } from "@/components/estate/estate-header";
import { Pager } from "@/components/estate/pager";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { listAnomalies, mayDismiss } from "@/lib/insight/estate/anomalies";
import { type Anomaly, anomalyKinds, anomalyTitles } from "@/lib/insight/estate/anomaly-model";
import { withParams } from "@/lib/insight/estate/links";
import { slicePage } from "@/lib/platform/http/paging";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "Anomalies" };

const PATH = "/estate/anomalies";
const MOST_AT_ONCE = 1000;

function choicesOf(all: Anomaly[]): { href: string; label: string; anomalies: Anomaly[] }[] {
  const open = all.filter(({ dismissed }) => !dismissed);
  const byKind = anomalyKinds.map((kind) => ({
    href: withParams(PATH, { show: kind }),
    label: anomalyTitles[kind],
    anomalies: open.filter((anomaly) => anomaly.kind === kind),
  }));
  return [
    { href: PATH, label: "Open", anomalies: open },
    ...byKind.filter(({ anomalies }) => anomalies.length > 0),
    {
      href: withParams(PATH, { show: "dismissed" }),
      label: "Dismissed",
      anomalies: all.filter(({ dismissed }) => dismissed),
    },
  ];
}

export default async function AnomaliesPage(props: PageProps): Promise<ReactNode> {
  const [context, params] = [await pageContext(), await queryOf(props)];
  const choices = choicesOf(await orRefusalPage(listAnomalies(context)));
  const chosen = choices.find(({ href }) => href === withParams(PATH, { show: params.get("show") })) ?? choices[0];
  const anomalies = chosen?.anomalies ?? [];
  const cursor = params.get("cursor") ?? undefined;
  const { value: page, problem } = await attempt(async () => slicePage(anomalies, { limit: 50, cursor }));
  const ids = anomalies
    .filter((anomaly) => !anomaly.dismissed && mayDismiss(context.actor, anomaly))
    .slice(0, MOST_AT_ONCE)
    .map(({ id }) => id);
  return (
    <>
      <EstateHeader description="What looks wrong. A dismissal holds for the whole team, until it happens again." />
      <div className="mb-3 flex flex-wrap items-start justify-between gap-2">
        <nav aria-label="Kinds of anomaly" className="flex min-w-0 flex-1 basis-64 flex-wrap gap-1">
          {choices.map((choice) => (
            <ButtonLink
              key={choice.href}
              href={choice.href}
              size="sm"
              variant={choice === chosen ? "secondary" : "ghost"}
              aria-current={choice === chosen || undefined}
            >
              {choice.label} <span className="text-fg-subtle tabular-nums">{choice.anomalies.length}</span>
            </ButtonLink>
          ))}
        </nav>
        {ids.length > 1 && (
          <DismissButton ids={ids} dismissed variant="secondary">
            Dismiss these {ids.length.toLocaleString("en")}
          </DismissButton>
        )}
      </div>
      {problem && (
        <Problem href={PATH} action="Start again">
          {problem}
        </Problem>
      )}
      {page && (
        <Card>
          {page.items.length > 0 ? (
            <AnomalyRows anomalies={page.items} actor={context.actor} />
          ) : (
            <EmptyState
              icon={<CircleCheck />}
              title={chosen?.href === PATH ? "Nothing looks wrong" : "Nothing is dismissed"}
            >
              Statehouse watches for shared objects and lineages, overwritten states, sudden losses, long-held locks,
              and tainted or deposed leftovers.
            </EmptyState>
          )}
        </Card>
      )}
      <Pager path={PATH} params={params} next={page?.next ?? null} />
    </>
  );
}
