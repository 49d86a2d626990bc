import { SearchX } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { attempt, Problem } from "@/components/estate/attempt";
import { EstateHeader } from "@/components/estate/estate-header";
import { Pager } from "@/components/estate/pager";
import { HitList, OutputHitList } from "@/components/search/hit-list";
import { SearchForm } from "@/components/search/search-form";
import { SearchHelp } from "@/components/search/search-help";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardHeader } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { plural } from "@/lib/core/text/words";
import { withParams } from "@/lib/insight/estate/links";
import { search } from "@/lib/insight/search/service";
import { type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "Search" };

function NoHits({ q, history, more }: { q: string; history: boolean; more: boolean }): ReactNode {
  if (more)
    return (
      <EmptyState icon={<SearchX />} title="Nothing so far">
        There are more apps to look through. An app: or type: filter makes it quicker.
      </EmptyState>
    );
  const further = <ButtonLink href={withParams("/search", { q, history: "1" })}>Look in history too</ButtonLink>;
  return (
    <EmptyState icon={<SearchX />} title="No resource matches" action={!history && further}>
      Try a shorter part of the value, or fewer filters. Masked values are never matched.
    </EmptyState>
  );
}

export default async function SearchPage(props: PageProps): Promise<ReactNode> {
  const [context, params] = [await pageContext(), await queryOf(props)];
  const [q, history] = [params.get("q")?.trim() ?? "", params.has("history")];
  const cursor = params.get("cursor") ?? undefined;
  const { value: result, problem } = await attempt(() => search(context, { q, history, cursor, limit: 50 }));
  const outputs = result?.outputs.items ?? [];
  return (
    <>
      <EstateHeader description="Find a resource or an output in any app." />
      <SearchForm q={q} history={history} />
      <div className="space-y-3">
        {problem && (
          <Problem href="/search" action="Start again">
            {problem}
          </Problem>
        )}
        {result?.complete === false && (
          <Callout>Sync is still reading apps, so there may be more results soon.</Callout>
        )}
        {result && q && (
          <div>
            <p role="status" className="mb-2 text-fg-muted text-xs">
              {plural(result.items.length + outputs.length, "result")}
              {(result.next || cursor) && " on this page"}
            </p>
            <div className="space-y-3">
              {result.items.length > 0 && (
                <Card>
                  <HitList hits={result.items} />
                </Card>
              )}
              {outputs.length > 0 && (
                <Card>
                  <CardHeader
                    title="Outputs"
                    description={
                      result.outputs.more && "There may be more. Add a word or an app: filter to reach them."
                    }
                  />
                  <OutputHitList hits={outputs} />
                </Card>
              )}
              {result.items.length === 0 && (
                <Card>
                  <NoHits q={q} history={history} more={result.next !== null} />
                </Card>
              )}
            </div>
            <Pager path="/search" params={params} next={result.next} nextLabel="Search further" />
          </div>
        )}
        {!result?.items.length && outputs.length === 0 && <SearchHelp />}
      </div>
    </>
  );
}
