"use client";

import { clsx } from "clsx";
import { usePathname } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "./link";

export interface Tab {
  label: ReactNode;
  href: string;
  count?: number | string;
  /** Overrides the match by pathname, for tabs that differ only in their query. */
  active?: boolean;
}

interface TabsProps {
  tabs: Tab[];
  label?: string;
  className?: string;
}

function pathOf(tab: Tab): string {
  return tab.href.replace(/[?#].*/, "");
}

/** On a phone the bar scrolls. `scrollIntoView` would move the page too. */
function centreActive(bar: HTMLElement): void {
  const tab = bar.querySelector("[aria-current]")?.getBoundingClientRect();
  const { left, width } = bar.getBoundingClientRect();
  if (tab) bar.scrollLeft += tab.left + tab.width / 2 - (left + width / 2);
}

/** Links. The active one has the longest path that contains the page's. */
export function Tabs({ tabs, label = "Sections", className }: TabsProps): ReactNode {
  const pathname = usePathname();
  const [closest] = tabs
    .filter((tab) => `${pathname}/`.startsWith(`${pathOf(tab)}/`))
    .sort((a, b) => pathOf(b).length - pathOf(a).length);
  const active = tabs.find((tab) => tab.active ?? tab === closest)?.href;
  const bar = useRef<HTMLElement>(null);
  useEffect(() => {
    if (active && bar.current) centreActive(bar.current);
  }, [active]);
  return (
    <nav
      ref={bar}
      aria-label={label}
      className={clsx("flex gap-1 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)] print:hidden", className)}
    >
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          aria-current={(tab.active ?? tab === closest) ? "page" : undefined}
          className="flex h-10 shrink-0 items-center gap-1.5 border-transparent border-b-2 px-1 sm:px-3 font-medium text-fg-muted -outline-offset-2 hover:text-fg aria-[current]:border-accent aria-[current]:text-fg"
        >
          {tab.label}
          {tab.count !== undefined && (
            <span className="rounded-full bg-muted px-1.5 text-fg-muted text-xs tabular-nums">
              {tab.count.toLocaleString("en")}
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}
