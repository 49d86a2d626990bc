"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { SearchX } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useDeferredValue, useMemo, useRef, useState } from "react";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Input } from "@/components/ui/input";
import { QueryScope } from "@/components/ui/query-scope";
import { RetryCallout } from "@/components/ui/retry-callout";
import { Spinner } from "@/components/ui/spinner";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { setUrlParams, useUrlState } from "@/components/ui/use-url-state";
import { readPath } from "@/lib/core/diff-view/query";
import { resourceOf } from "@/lib/core/terraform/address";
import { type OutlineEntry, treeRows } from "@/lib/state/browse/tree";
import type { ResourcesOpening, ShownResource } from "@/lib/state/browse/version-page";
import { ResourcePanel } from "./resource-panel";
import { ResourceTree } from "./resource-tree";
import type { VersionScope } from "./value-aside";

interface ResourceBrowserProps extends ResourcesOpening {
  scope: VersionScope;
}

const NONE_CLOSED: ReadonlySet<string> = new Set();

function Browser({ scope, first, total, opened }: ResourceBrowserProps): ReactNode {
  const base = `/apps/${scope.appId}/versions/${scope.versionId}`;
  const params = useSearchParams();
  const selected = params.get("resource") ?? opened.key;
  const pathText = params.get("path");
  const highlight = useMemo(() => readPath(pathText), [pathText]);
  const [filter, setFilter] = useUrlState("q");
  const applied = useDeferredValue(filter);
  const [folded, setFolded] = useState({ filter, closed: NONE_CLOSED });
  // A new filter opens every module, so that no match is hidden.
  const closed = folded.filter === applied ? folded.closed : NONE_CLOSED;
  const filterBox = useRef<HTMLInputElement>(null);

  const outline = useQuery<OutlineEntry[]>({ queryKey: [`${base}/outline`], enabled: first.length < total });
  const entries = outline.data ?? first;
  const rows = useMemo(() => treeRows(entries, applied, (module) => !closed.has(module)), [entries, applied, closed]);

  const isOpened = selected === opened.key;
  const chosen = useQuery<{ resource: ShownResource | null }>({
    queryKey: [`${base}/resource?${new URLSearchParams({ key: selected })}`],
    enabled: !isOpened,
    placeholderData: keepPreviousData,
  });
  const { resource } = isOpened ? opened : (chosen.data ?? opened);
  const failure = isOpened ? null : chosen.error;

  const select = (key: string): void => setUrlParams({ resource: key, path: null });

  function toggle(module: string): void {
    const next = new Set(closed);
    if (!next.delete(module)) next.add(module);
    setFolded({ filter: applied, closed: next });
  }

  function step(by: number): void {
    const keys = rows.flatMap((row) => (row.kind === "resource" ? [row.key] : []));
    const next = keys[Math.max(0, keys.indexOf(selected) + by)];
    if (next) select(next);
  }

  function follow(dependency: string): void {
    const name = dependency.slice(dependency.lastIndexOf(".") + 1);
    select(entries.find(([key]) => key.includes(name) && resourceOf(key) === dependency)?.[0] ?? dependency);
  }

  useShortcuts([
    { key: "/", description: "Filter resources", run: () => filterBox.current?.focus() },
    { key: "j", description: "Next resource", run: () => step(1) },
    { key: "k", description: "Previous resource", run: () => step(-1) },
  ]);

  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(20rem,2fr)_minmax(0,4fr)]">
      <Card className="lg:sticky lg:top-4">
        <div className="flex items-center gap-2 border-b p-2">
          <Input
            ref={filterBox}
            type="search"
            aria-label="Filter resources"
            placeholder={`Filter ${total.toLocaleString("en")} ${total === 1 ? "resource" : "resources"}`}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
            onKeyDown={(event) => event.key === "Enter" && step(0)}
          />
          {entries.length < total && !outline.error && <Spinner label="Loading the rest" />}
        </div>
        <ResourceTree rows={rows} selected={selected} onSelect={select} onToggle={toggle} />
        {rows.length === 0 && entries.length === total && (
          <p className="px-4 pt-4 pb-6 text-center text-fg-muted">No address contains that. Search finds values too.</p>
        )}
      </Card>
      <div className="min-w-0 space-y-3">
        {outline.error && (
          <RetryCallout title="The list of resources is not complete" onRetry={outline.refetch}>
            {outline.error.message}
          </RetryCallout>
        )}
        {failure && (
          <RetryCallout title={`${selected} could not be loaded`} onRetry={chosen.refetch}>
            {failure.message}
          </RetryCallout>
        )}
        <Card
          hidden={failure !== null}
          className={clsx(chosen.isFetching && "opacity-60 transition-opacity delay-150")}
        >
          {resource ? (
            <ResourcePanel
              key={resource.key}
              scope={scope}
              resource={resource}
              highlight={highlight}
              onFollow={follow}
            />
          ) : (
            <EmptyState icon={<SearchX />} title="Not in this version">
              <code>{selected}</code> is not in this version. Choose another version, or a resource from the list.
            </EmptyState>
          )}
        </Card>
      </div>
    </div>
  );
}

/** Give it a new `key` when the version or its masking changes: what it has fetched goes with the old one. */
export function ResourceBrowser(props: ResourceBrowserProps): ReactNode {
  return (
    <QueryScope>
      <Browser {...props} />
    </QueryScope>
  );
}
