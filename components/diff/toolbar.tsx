"use client";

import { Columns2, Rows2, Search } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { Checkbox } from "@/components/ui/checkbox";
import { Input } from "@/components/ui/input";
import { Kbd } from "@/components/ui/kbd";
import { Segmented } from "@/components/ui/segmented";
import { Select } from "@/components/ui/select";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { setUrlParams, useUrlState } from "@/components/ui/use-url-state";
import type { DiffOpening, Facet } from "@/lib/core/diff-view/model";
import { type Filter, ROOT_MODULE, targetParams } from "@/lib/core/diff-view/query";
import { MarkSymbol } from "./marks";
import { type Environments, markWords } from "./wording";

const TYPING_PAUSE_MS = 150;

const layouts = [
  { value: "unified", label: [<Rows2 key="icon" aria-hidden />, "Unified"] },
  { value: "split", label: [<Columns2 key="icon" aria-hidden />, "Side by side"] },
];

/** A new filter starts from the top, so it drops the link. */
export function setFilter(change: Partial<Filter>): void {
  setUrlParams({ ...change, ...targetParams(undefined) });
}

function TextFilter({ applied }: { applied: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const frame = useRef<HTMLDivElement>(null);
  // Only what has been typed and is not in the URL yet.
  const [typed, setTyped] = useState<string>();
  const [sent, setSent] = useState<string>();
  useEffect(() => {
    if (typed === undefined || typed === sent) return;
    const timer = setTimeout(() => {
      setSent(typed);
      setFilter({ q: typed.trim() });
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, sent]);
  function focus(): void {
    input.current?.scrollIntoView({ block: "nearest" });
    input.current?.select();
  }
  useShortcuts([{ key: "/", description: "Filter the changes", run: focus }]);

  return (
    <div ref={frame} tabIndex={-1} data-stand-in className="relative min-w-48 flex-1">
      <Search aria-hidden className="pointer-events-none absolute top-2 left-2.5 size-4 text-fg-subtle" />
      <Input
        ref={input}
        aria-label="Filter changes"
        placeholder="Filter by address, attribute or value"
        autoComplete="off"
        spellCheck={false}
        className="scroll-mt-[calc(var(--sticky-top)+24px)] px-8"
        value={typed ?? applied}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => (event.key === "Escape" || event.key === "Enter") && frame.current?.focus()}
        onBlur={() => {
          if (typed !== undefined && typed !== sent) setFilter({ q: typed.trim() });
          setTyped(undefined);
          setSent(undefined);
        }}
      />
      <Kbd aria-hidden className="pointer-events-none absolute top-1.5 right-2 max-sm:hidden">
        /
      </Kbd>
    </div>
  );
}

interface FacetSelectProps {
  name: "module" | "type";
  facets: Facet[];
  value: string;
}

/** It can have thousands of options, which must not be drawn again for each letter typed into the filter. */
const FacetSelect = memo(function FacetSelect({ name, facets, value }: FacetSelectProps): ReactNode {
  if (facets.length < 2 && !value) return null;
  const options = !value || facets.some((facet) => facet.value === value) ? facets : [{ value, count: 0 }, ...facets];
  return (
    <Select
      aria-label={`Filter by ${name}`}
      className="@2xl/diff:w-40 w-32 @2xl/diff:grow-0 grow"
      value={value}
      onChange={(event) => setFilter({ [name]: event.target.value })}
    >
      <option value="">All {name}s</option>
      {options.map((facet) => (
        <option key={facet.value} value={facet.value}>
          {`${name === "module" && facet.value === ROOT_MODULE ? "Root module" : facet.value} (${facet.count.toLocaleString("en")})`}
        </option>
      ))}
    </Select>
  );
});

interface ToolbarProps {
  facets: DiffOpening["facets"];
  filter: Filter;
  isPlan: boolean;
  environments?: Environments;
}

export function Toolbar({ facets, filter, isPlan, environments }: ToolbarProps): ReactNode {
  const [layout, setLayout] = useUrlState("layout", "unified");
  const [unchanged, setUnchanged] = useUrlState("unchanged");
  const chosen = filter.action.split(",").filter(Boolean);
  const toggled = (action: string): string[] =>
    chosen.includes(action) ? chosen.filter((other) => other !== action) : [...chosen, action];
  return (
    <div className="space-y-2 print:hidden">
      <div className="flex flex-wrap items-center gap-2">
        <TextFilter applied={filter.q} />
        <FacetSelect name="module" facets={facets.modules} value={filter.module} />
        <FacetSelect name="type" facets={facets.types} value={filter.type} />
        <Segmented
          label="Layout"
          value={layout}
          options={layouts}
          onChange={setLayout}
          className={layout === "unified" ? "max-sm:hidden" : undefined}
        />
      </div>
      <div className="flex flex-wrap items-center gap-1.5">
        {facets.actions.map(({ value, count }) => (
          <button
            key={value}
            type="button"
            aria-pressed={chosen.includes(value)}
            onClick={() => setFilter({ action: toggled(value).join(",") })}
            className="flex min-h-7 items-center gap-1.5 rounded-md border bg-surface pr-2 pl-0.75 text-left text-xs hover:border-line-strong aria-pressed:border-accent aria-pressed:bg-accent-soft"
          >
            <MarkSymbol mark={value} />
            <span className="font-medium first-letter:uppercase">{markWords(value, { isPlan, environments })}</span>{" "}
            <span className="text-fg-subtle tabular-nums">{count.toLocaleString("en")}</span>
          </button>
        ))}
        <Checkbox
          label="Show unchanged"
          className="ml-auto text-fg-muted text-xs"
          checked={unchanged !== ""}
          onChange={(event) => setUnchanged(event.target.checked ? "1" : null)}
        />
      </div>
    </div>
  );
}
