"use client";

import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Badge } from "@/components/ui/badge";
import type { TreeRow } from "@/lib/state/browse/tree";

const ROW_HEIGHT = 28;

interface ResourceTreeProps {
  rows: TreeRow[];
  selected: string;
  onSelect: (key: string) => void;
  onToggle: (module: string) => void;
}

/** The type is dimmed, so that names stand out. */
function ResourceLabel({ label }: { label: string }): ReactNode {
  const typeEnd = label.indexOf(".", label.startsWith("data.") ? "data.".length : 0) + 1;
  return (
    <span className="truncate">
      <span className="text-fg-subtle">{label.slice(0, typeEnd)}</span>
      {label.slice(typeEnd)}
    </span>
  );
}

export function ResourceTree({ rows, selected, onSelect, onToggle }: ResourceTreeProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
    paddingStart: 4,
    paddingEnd: 4,
    initialRect: { width: 400, height: 800 },
  });

  // Only when the choice changes or first appears, so that folding a module never jumps the list.
  const revealed = useRef("");
  useEffect(() => {
    if (revealed.current === selected) return;
    const index = rows.findIndex((row) => row.kind === "resource" && row.key === selected);
    if (index < 0) return;
    revealed.current = selected;
    virtualizer.scrollToIndex(index);
  }, [rows, selected, virtualizer]);

  return (
    <nav ref={scroller} aria-label="Resources" className="max-h-72 overflow-y-auto px-1 lg:max-h-[calc(100dvh-7rem)]">
      <ul className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          const isModule = row.kind === "module";
          return (
            <li key={`${row.kind} ${row.key}`} className="absolute inset-x-0" style={{ top: start }}>
              <button
                type="button"
                title={row.key}
                aria-expanded={isModule ? row.open : undefined}
                aria-current={!isModule && row.key === selected ? "true" : undefined}
                onClick={() => (isModule ? onToggle : onSelect)(row.key)}
                style={{ height: ROW_HEIGHT, paddingLeft: 8 + row.depth * 16 }}
                className="flex w-full items-center gap-1 rounded-md pr-2 text-left font-mono text-xs -outline-offset-2 hover:bg-subtle aria-[current]:bg-accent-soft"
              >
                {isModule ? (
                  <>
                    <ChevronRight
                      aria-hidden
                      className={clsx("-ml-1 size-3.5 shrink-0 text-fg-subtle", row.open && "rotate-90")}
                    />
                    <span className="truncate font-semibold">{row.label}</span>
                    <span className="ml-auto pl-2 font-sans text-fg-subtle tabular-nums">
                      {row.count.toLocaleString("en")}
                    </span>
                  </>
                ) : (
                  <>
                    <ResourceLabel label={row.label} />
                    {row.tainted && (
                      <Badge tone="warning" className="ml-auto">
                        tainted
                      </Badge>
                    )}
                  </>
                )}
              </button>
            </li>
          );
        })}
      </ul>
    </nav>
  );
}
