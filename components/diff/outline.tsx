"use client";

import { clsx } from "clsx";
import { memo, type ReactNode, useRef } from "react";
import { Kbd } from "@/components/ui/kbd";
import { showShortcutHelp } from "@/components/ui/shortcut-help";
import { OUTLINE_PER_PAGE, type OutlineItem } from "@/lib/core/diff-view/model";
import { ask } from "@/lib/core/diff-view/query";
import { useAnswer } from "./answers";
import { Waiting } from "./fold-button";
import { MarkSymbol, SeverityFlag } from "./marks";
import { TargetLink } from "./target-link";
import { useView } from "./view-context";
import { Windowed } from "./windowed";
import { markWords } from "./wording";

const LINE_HEIGHT = 28;
const lineClass = "flex min-h-7 w-full items-center gap-2 rounded-md px-1.5 text-xs -outline-offset-2 hover:bg-muted";

/** `scrollIntoView` would move the page as well. */
function reveal(line: HTMLElement | null): void {
  const scroller = line?.closest("[data-scroller]");
  if (!line || !scroller) return;
  const offset = line.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  if (offset < 0 || offset > scroller.clientHeight - LINE_HEIGHT)
    scroller.scrollTop += offset - scroller.clientHeight / 2;
}

const OutlinePage = memo(function OutlinePage({ page, height }: { page: number; height: number }): ReactNode {
  const { listing, arrival, annotations, isPlan, environments } = useView();
  const sent = page === 0 ? listing.outline : undefined;
  const { value: items, ...waiting } = useAnswer<OutlineItem[]>(ask("outline", { page }, listing.filter), sent);
  if (!items) {
    return (
      <div style={{ height }}>
        <Waiting {...waiting} />
      </div>
    );
  }
  const current = arrival?.section === "changes" ? (arrival.group?.key ?? arrival.key) : undefined;
  return items.map(({ key, label, module, mark, severity, size }, position) => (
    <div key={key}>
      {module !== (items[position - 1]?.module ?? "") && (module || size === undefined) && (
        <p title={module} className="truncate px-1.5 pt-1.5 pb-0.5 font-mono text-[11px] text-fg-subtle">
          {module || "root module"}
        </p>
      )}
      <TargetLink
        ref={key === current ? reveal : undefined}
        to={{ key }}
        keepFilter
        title={size === undefined ? key : label}
        aria-current={key === current ? "location" : undefined}
        className={clsx(lineClass, "aria-[current]:bg-muted")}
      >
        <MarkSymbol mark={mark} label={mark && markWords(mark, { isPlan, environments })} />
        {size === undefined ? (
          <Name label={label} />
        ) : (
          <span className="wrap-anywhere my-1 line-clamp-3 min-w-0 flex-1">{label}</span>
        )}
        {severity && <SeverityFlag severity={severity} />}
        {size === undefined && annotations.outlineMark?.(key)}
      </TargetLink>
    </div>
  ));
});

/** Gives up the type before the name, which is what tells neighbours apart. */
function Name({ label }: { label: string }): ReactNode {
  const cut = label.indexOf(".", label.startsWith("data.") ? 5 : 0);
  return (
    <span className="flex min-w-0 flex-1">
      <span className="min-w-8 shrink-100 truncate text-fg-muted">{label.slice(0, Math.max(0, cut))}</span>
      <span className="truncate font-medium">{label.slice(Math.max(0, cut))}</span>
    </span>
  );
}

export interface Landmark {
  id: string;
  title: string;
  count?: number;
}

export function Outline({ landmarks }: { landmarks: readonly Landmark[] }): ReactNode {
  const { listing, arrival } = useView();
  const scroller = useRef<HTMLDivElement>(null);
  return (
    <nav
      aria-label="Outline"
      className="sticky top-[calc(var(--sticky-top)+12px)] @4xl/diff:flex hidden max-h-[calc(100dvh-var(--sticky-top)-24px)] w-64 shrink-0 flex-col gap-1 print:hidden!"
    >
      <div
        ref={scroller}
        key={listing.filter}
        data-scroller
        className="min-h-0 overflow-y-auto overscroll-contain [scrollbar-width:thin] empty:hidden"
      >
        <Windowed
          count={listing.sizes.changes}
          perPage={OUTLINE_PER_PAGE}
          height={LINE_HEIGHT}
          held={arrival?.section === "changes" ? [0, Math.floor(arrival.position / OUTLINE_PER_PAGE)] : [0]}
          root={scroller}
          renderPage={(page, height) => <OutlinePage page={page} height={height} />}
        />
      </div>
      <div className="border-t pt-1 text-fg-muted">
        {landmarks.map(({ id, title, count }) => (
          <button
            key={id}
            type="button"
            className={lineClass}
            onClick={() => document.getElementById(id)?.scrollIntoView()}
          >
            <span className="flex-1 truncate text-left">{title}</span>
            <span className="text-fg-subtle tabular-nums">{count?.toLocaleString("en")}</span>
          </button>
        ))}
        <button type="button" className={lineClass} onClick={showShortcutHelp}>
          <span className="flex-1 text-left text-fg-subtle">Keyboard shortcuts</span>
          <Kbd>?</Kbd>
        </button>
      </div>
    </nav>
  );
}
