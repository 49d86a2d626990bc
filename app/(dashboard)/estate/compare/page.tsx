import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AppPickers } from "@/components/environments/app-pickers";
import { ComparisonView } from "@/components/environments/comparison-view";
import { LikelyPairs } from "@/components/environments/likely-pairs";
import { attempt } from "@/components/estate/attempt";
import { EstateHeader } from "@/components/estate/estate-header";
import { Callout } from "@/components/ui/callout";
import { comparableApps, compareApps } from "@/lib/insight/environments/service";
import { likelyPairs } from "@/lib/insight/environments/suggestions";
import { openingOf } from "@/lib/platform/diffs/reading";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "Compare environments" };

export default async function ComparePage(props: PageProps): Promise<ReactNode> {
  const [context, params] = [await pageContext(), await queryOf(props)];
  const { a = "", b = "", from, to } = Object.fromEntries(params);
  const apps = await orRefusalPage(comparableApps(context));
  const { value: comparison, problem } = await attempt(
    async () => (a && b ? compareApps(context, { a, b, from, to }) : undefined),
    "not-found",
  );
  return (
    <>
      <EstateHeader description="How one environment differs from another." />
      <AppPickers apps={apps} a={comparison?.a.app.id ?? a} b={comparison?.b.app.id ?? b} />
      {problem && (
        <Callout tone="danger" className="mb-4">
          {problem}
        </Callout>
      )}
      {comparison ? (
        <ComparisonView comparison={comparison} opening={await openingOf(context.runtime, comparison.diff, params)} />
      ) : (
        <LikelyPairs pairs={likelyPairs(apps, apps.find(({ id }) => id === a)?.id)} />
      )}
    </>
  );
}
