"use client";

import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { memo, type ReactNode } from "react";
import { ENTRIES_PER_PAGE, type Entry, type GroupSummary } from "@/lib/core/diff-view/model";
import { ask } from "@/lib/core/diff-view/query";
import { useAnswer } from "./answers";
import { ChangeCard } from "./change-card";
import { CauseLine, CodeLine, Provisioners } from "./change-code";
import { Waiting } from "./fold-button";
import { MarkSymbol, SeverityBadge } from "./marks";
import { useOpen } from "./use-open";
import { useView } from "./view-context";
import { Windowed } from "./windowed";
import { markWords } from "./wording";

const TYPICAL_HEIGHT = 150;

function Group({ group }: { group: GroupSummary }): ReactNode {
  const { arrival, pins, isPlan, environments, annotations } = useView();
  const { key, title, preview, mark, severity, size, matching, shared } = group;
  const [open, toggle] = useOpen(false, arrival?.group?.key === key ? arrival.visit : undefined);
  const pinned = new Map(pins.flatMap((pin) => (pin.group?.key === key && pin.detail ? [[pin.key, pin.detail]] : [])));
  return (
    <div>
      <div
        ref={arrival?.key === key ? arrival.land : undefined}
        tabIndex={-1}
        data-stop="change"
        className="scroll-mt-[calc(var(--sticky-top)+12px)] overflow-clip rounded-lg border bg-surface shadow-xs outline-none focus:border-accent focus:ring-1 focus:ring-accent"
      >
        <div className="flex flex-wrap items-center justify-end">
          <h3 className="min-w-0 flex-1 basis-64">
            <button
              type="button"
              data-toggle
              aria-expanded={open}
              onClick={toggle}
              className="flex w-full items-center gap-2 py-2 pr-3 pl-2.5 text-left -outline-offset-2 hover:bg-subtle"
            >
              <ChevronRight
                aria-hidden
                className={clsx("mx-px size-3.5 shrink-0 text-fg-muted", open && "rotate-90")}
              />
              <MarkSymbol mark={mark} label={mark && markWords(mark, { isPlan, environments })} />
              <span className="wrap-anywhere min-w-0 font-medium text-[13px]">{title}</span>
              {severity && <SeverityBadge severity={severity} />}
              <span className="ml-auto shrink-0 text-fg-subtle text-xs tabular-nums">
                {matching < size ? `${matching.toLocaleString("en")} match` : open ? "Hide" : "Show"}
              </span>
            </button>
          </h3>
          <div className="flex items-center gap-2 py-1 pr-2.5 text-xs empty:hidden">
            {annotations.groupAside?.(group)}
          </div>
        </div>
        {preview && !open && (
          <p className="wrap-anywhere -mt-1 whitespace-pre-wrap pr-3 pb-2 pl-17.5 font-mono text-fg-muted text-xs leading-5">
            {preview}
          </p>
        )}
        {shared && !open && (
          <>
            <ul className="wrap-anywhere space-y-0.5 border-t py-1.5 pr-3 pl-8.5 text-[13px] text-fg-muted empty:hidden">
              {shared.code && <CodeLine subject={shared} code={shared.code} />}
              {shared.cause && <CauseLine cause={shared.cause} />}
            </ul>
            <Provisioners subject={shared} code={shared.code} />
          </>
        )}
        {annotations.groupFooter?.(group)}
      </div>
      <div className="mt-3 @2xl:ml-4 ml-1 flex flex-col border-l-2 @2xl:pl-4 pl-2 empty:hidden">
        {open ? (
          <EntryList list={key} count={matching} />
        ) : (
          [...pinned.values()].map((change) => (
            <div key={change.key} className="pb-3 last:pb-0">
              <ChangeCard change={change} />
            </div>
          ))
        )}
      </div>
    </div>
  );
}

function EntryPage({ list, page, height }: { list: string; page: number; height: number }): ReactNode {
  const { listing } = useView();
  const sent = listing.pages.find((held) => held.list === list && held.page === page)?.entries;
  const { value: entries, ...waiting } = useAnswer<Entry[]>(ask("entries", { list, page }, listing.filter), sent);
  if (!entries) {
    return (
      <div data-pending style={{ height }} className="[overflow-anchor:none]">
        <div className="sticky top-(--sticky-top)">
          <Waiting {...waiting} />
        </div>
      </div>
    );
  }
  return entries.map((entry) => (
    <div key={entry.key} className="pb-3">
      {entry.kind === "group" ? <Group group={entry} /> : <ChangeCard change={entry} />}
    </div>
  ));
}

/** The entries of a section, or the members of a group. */
export const EntryList = memo(function EntryList({ list, count }: { list: string; count: number }): ReactNode {
  const { listing } = useView();
  return (
    <Windowed
      key={listing.filter}
      count={count}
      perPage={ENTRIES_PER_PAGE}
      height={TYPICAL_HEIGHT}
      held={[0, ...listing.pages.filter((page) => page.list === list).map(({ page }) => page)]}
      renderPage={(page, height) => <EntryPage list={list} page={page} height={height} />}
    />
  );
});
