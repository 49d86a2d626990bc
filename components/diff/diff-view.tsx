"use client";

import { clsx } from "clsx";
import { Equal, SearchX } from "lucide-react";
import { usePathname, useSearchParams } from "next/navigation";
import { type ReactNode, useCallback, useId, useMemo, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { QueryScope } from "@/components/ui/query-scope";
import { RetryCallout } from "@/components/ui/retry-callout";
import { setUrlParams } from "@/components/ui/use-url-state";
import type { DiffOpening, Listing } from "@/lib/core/diff-view/model";
import { diffLink, listingQuery, noFilter, readFilter, readTarget, targetParams } from "@/lib/core/diff-view/query";
import { plural } from "@/lib/core/text/words";
import type { DiffAnnotations } from "./annotations";
import { SourceContext } from "./answers";
import { Causes } from "./causes";
import { EntryList } from "./entry-list";
import { Findings } from "./findings";
import { Outline } from "./outline";
import { RawDialog } from "./raw-dialog";
import { SideSection, sidePartsOf } from "./side-sections";
import { Summary } from "./summary";
import { setFilter, Toolbar } from "./toolbar";
import { useDiffKeys } from "./use-diff-keys";
import { useArrival, useListing, usePins } from "./use-listing";
import { type View, ViewContext } from "./view-context";
import type { Environments } from "./wording";

export type { ChangeHead, DiffAnnotations, Pin, Row } from "./annotations";

const NO_ANNOTATIONS: DiffAnnotations = {};

interface DiffViewProps {
  /** From `openDiff`. */
  opening: DiffOpening;
  /** A route that returns `answerDiffQuery`. Its answers are kept, so new masking needs a new `source` or `key`. */
  source: string;
  annotations?: DiffAnnotations;
  /** Set when the two sides are environments rather than a before and an after. */
  environments?: Environments;
}

function NoChanges({ opening, listing }: { opening: DiffOpening; listing: Listing }): ReactNode {
  const { changeCount, notices, isPlan } = opening;
  if (changeCount > 0) {
    const clear = <Button onClick={() => setFilter(noFilter)}>Clear filters</Button>;
    return (
      <Card className="mb-3">
        <EmptyState icon={<SearchX />} title="No resource change matches" action={clear}>
          The filters hide {plural(changeCount, "change")}.
        </EmptyState>
      </Card>
    );
  }
  // A notice says why nothing is listed, and a failed plan must never read as "No changes".
  if (notices.length > 0) return null;
  if (Object.values(listing.sizes).some((size) => size > 0))
    return <p className="mb-3 text-fg-muted">No resource changes.</p>;
  return (
    <Card className="mb-3">
      <EmptyState icon={<Equal />} title="No changes">
        {isPlan ? "This plan changes no resource and no output." : "No resource or output differs."}
      </EmptyState>
    </Card>
  );
}

function LostLink({ listing }: { listing: Listing }): ReactNode {
  if (typeof listing.target !== "string") return null;
  const key = <code className="text-xs">{readTarget(new URLSearchParams(listing.query))?.key}</code>;
  if (listing.target === "missing") return <Callout>The link points at {key}, which has no change here.</Callout>;
  return (
    <Callout
      actions={
        <Button size="sm" onClick={() => setUrlParams({ ...noFilter })}>
          Clear filters
        </Button>
      }
    >
      The filters hide {key}, which the link points at.
    </Callout>
  );
}

function Screen({ opening, annotations = NO_ANNOTATIONS, environments }: Omit<DiffViewProps, "source">): ReactNode {
  const params = useSearchParams();
  const filter = readFilter(params);
  const query = listingQuery(filter, readTarget(params));
  const { value: listing, error, retry } = useListing(opening.listing, query);
  const [visit, setVisit] = useState(0);
  const arrival = useArrival(listing, visit, listing.query === query);
  const pins = usePins(annotations.pinned ?? [], listing.filter);
  const list = useRef<HTMLDivElement>(null);
  useDiffKeys(list, annotations.onComment !== undefined, opening.isPlan);

  // The page's address without the filter and link, so that typing does not redraw every change.
  const base = diffLink(`${usePathname()}?${params}`, "");
  const goTo = useCallback<View["goTo"]>((target, options) => {
    setUrlParams({ ...(!options?.keepFilter && noFilter), ...targetParams(target) });
    setVisit((count) => count + 1);
  }, []);
  const { isPlan } = opening;
  const split = params.get("layout") === "split";
  const showUnchanged = Boolean(params.get("unchanged"));
  const view = useMemo((): View => {
    const hrefOf: View["hrefOf"] = ({ key, path, section }) => diffLink(base, key, path, section);
    return { isPlan, environments, listing, split, showUnchanged, annotations, pins, arrival, goTo, hrefOf };
  }, [isPlan, environments, listing, split, showUnchanged, annotations, pins, arrival, goTo, base]);

  const sideParts = sidePartsOf(opening, listing, useId());
  const hasChanges = opening.changeCount > 0;
  return (
    <ViewContext value={view}>
      <div className="@container/diff space-y-4">
        <Summary opening={opening} environments={environments} />
        <Findings opening={opening} />
        <Causes opening={opening} />
        {(hasChanges || listing.filter) && (
          <Toolbar facets={opening.facets} filter={filter} isPlan={isPlan} environments={environments} />
        )}
        {error && (
          <RetryCallout title="The list below does not follow the filters or link yet" onRetry={retry}>
            {error}
          </RetryCallout>
        )}
        <LostLink listing={listing} />
        <div className="flex items-start gap-5">
          {hasChanges && <Outline landmarks={sideParts} />}
          <div ref={list} aria-busy={listing.query !== query} className="@container min-w-0 flex-1">
            <section aria-label="Resource changes">
              <h2 className="sr-only">Resource changes</h2>
              <p
                role="status"
                className={clsx("text-fg-muted text-xs", listing.filter && listing.matching > 0 ? "mb-2" : "sr-only")}
              >
                {listing.filter &&
                  `${listing.matching.toLocaleString("en")} of ${plural(opening.changeCount, "change")}`}
              </p>
              {listing.sizes.changes > 0 ? (
                <EntryList list="changes" count={listing.sizes.changes} />
              ) : (
                <NoChanges opening={opening} listing={listing} />
              )}
            </section>
            {sideParts.map((part) => (
              <SideSection key={part.name} part={part} opening={opening} />
            ))}
          </div>
        </div>
        <RawDialog />
      </div>
    </ViewContext>
  );
}

/** The diff screen. It owns the query parameters `q action module type layout unchanged resource path section raw`. */
export function DiffView({ source, ...screen }: DiffViewProps): ReactNode {
  return (
    <QueryScope key={source}>
      <SourceContext value={source}>
        <Screen {...screen} />
      </SourceContext>
    </QueryScope>
  );
}
