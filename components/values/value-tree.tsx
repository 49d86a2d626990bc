"use client";

import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { keyText, oneLine, pathText, startsWithPath } from "@/lib/core/diff-view/text";
import { entriesOf, isList, isMap, type Path, type Shown } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { LeafValue } from "./leaf-value";
import { MoreButton } from "./more-button";

const FIRST_PAGE = 100;
const NEXT_PAGE = 300;
/** Rows that open unasked. Children share their parent's allowance, so a huge value starts folded. */
const OPEN_ROWS = 1500;

type Child = [step: string | number, value: Shown];

interface TreeOptions {
  /** Unfolded, scrolled to and highlighted. */
  highlight?: Path;
  /** Drawn at the end of each row. Rows are the Tailwind group `group/row`, and carry `data-path`. */
  renderAside?: (path: Path, value: Shown) => ReactNode;
  /** Makes each name a link to its row. */
  hrefOf?: (path: Path) => string;
  /** Tighter lines, and short lists on one line, for a value inside a diff row. */
  compact?: boolean;
}

interface NodeProps {
  value: Shown;
  path: Path;
  depth: number;
  allowance: number;
  options: TreeOptions;
}

function childrenOf(value: Shown): Child[] {
  if (isList(value)) return value.map((item, position) => [position, item]);
  return isMap(value) ? entriesOf(value) : [];
}

function indent(depth: number): { paddingLeft: string } {
  return { paddingLeft: `${Math.min(depth, 12) * 2 + 2.5}ch` };
}

function Children({
  items,
  path,
  depth,
  allowance,
  options,
}: Omit<NodeProps, "value"> & { items: Child[] }): ReactNode {
  const [limit, setLimit] = useState(FIRST_PAGE);
  const { highlight } = options;
  const wanted = highlight && startsWithPath(highlight, path) ? highlight[path.length] : undefined;
  const page = items.slice(0, limit);
  const linked = wanted === undefined ? [] : items.slice(limit).filter(([step]) => String(step) === String(wanted));
  const branches = page.filter(([, value]) => isList(value) || isMap(value)).length;
  const nameWidth = Math.min(
    36,
    Math.max(0, ...page.map(([step]) => (typeof step === "string" ? keyText(step).length : 0))),
  );
  const row = ([step, value]: Child): ReactNode => (
    <Node
      key={step}
      value={value}
      path={[...path, step]}
      depth={depth}
      allowance={(allowance - page.length) / Math.max(1, branches)}
      options={options}
      nameWidth={nameWidth}
    />
  );
  return (
    <>
      {page.map(row)}
      {items.length > limit && (
        <div style={indent(depth)}>
          <MoreButton onClick={() => setLimit(limit + NEXT_PAGE)}>
            Show more ({plural(items.length - limit, "item")} left)
          </MoreButton>
        </div>
      )}
      {linked.map(row)}
    </>
  );
}

function Name({ path, width, href }: { path: Path; width: number; href?: string }): ReactNode {
  const step = path.at(-1);
  if (step === undefined) return null;
  const name = typeof step === "number" ? `[${step}]` : keyText(step);
  return (
    <span className="text-fg-muted">
      <span className="@lg:inline-block" style={{ minWidth: `${width}ch` }}>
        {href ? (
          <a href={href} className="hover:underline">
            {name}
          </a>
        ) : (
          name
        )}
      </span>
      <span className="text-fg-subtle">{typeof step === "number" ? " " : " = "}</span>
    </span>
  );
}

function Node({ value, path, depth, allowance, options, nameWidth }: NodeProps & { nameWidth: number }): ReactNode {
  const inline = options.compact && isList(value) && value.length > 0 ? oneLine(value) : undefined;
  const items = inline ? [] : childrenOf(value);
  const { highlight, renderAside, hrefOf } = options;
  const leadsToHighlight = highlight !== undefined && path.length > 0 && startsWithPath(highlight, path);
  // A path may run on into a JSON or YAML string, whose row is then the closest there is.
  const highlighted = leadsToHighlight && (highlight.length === path.length || items.length === 0);
  const [chosen, setChosen] = useState<boolean>();
  const open = items.length > 0 && (chosen ?? (leadsToHighlight || Math.min(items.length, FIRST_PAGE) <= allowance));
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (leadsToHighlight) setChosen(undefined);
    if (highlighted) element.current?.scrollIntoView({ block: "center" });
  }, [leadsToHighlight, highlighted]);

  const [opener, closer] = isList(value) ? "[]" : "{}";
  const aside = renderAside?.(path, value);
  return (
    <>
      <div
        ref={element}
        data-path={JSON.stringify(path)}
        aria-current={highlighted ? "location" : undefined}
        style={indent(depth)}
        className={clsx("group/row flex items-start gap-2 pr-2", highlighted ? "bg-accent-soft" : "hover:bg-fg/4")}
      >
        <div className="relative min-w-0 flex-1">
          {items.length > 0 && (
            <button
              type="button"
              aria-expanded={open}
              aria-label={pathText(path) || "Value"}
              onClick={() => setChosen(!open)}
              className="absolute top-0 -left-5 grid h-lh w-6 place-items-center text-fg-subtle -outline-offset-4 hover:text-fg"
            >
              <ChevronRight aria-hidden className={clsx("size-3", open && "rotate-90")} />
            </button>
          )}
          <Name path={path} width={nameWidth} href={hrefOf?.(path)} />
          {items.length === 0 ? (
            (inline ?? <LeafValue value={value} />)
          ) : (
            <span className="text-fg-subtle">
              {open ? opener : `${opener} ${plural(items.length, isList(value) ? "item" : "attribute")} ${closer}`}
            </span>
          )}
        </div>
        {aside && <div className="flex max-w-1/2 shrink-0 items-center gap-1 font-sans empty:hidden">{aside}</div>}
      </div>
      {open && (
        <>
          <Children items={items} path={path} depth={depth + 1} allowance={allowance} options={options} />
          <div style={indent(depth)} className="text-fg-subtle">
            {closer}
          </div>
        </>
      )}
    </>
  );
}

interface ValueTreeProps extends TreeOptions {
  value: Shown;
  /** Keeps the braces around a map. Without it, the map's attributes are the top rows. */
  braces?: boolean;
  className?: string;
}

/** A masked value, laid out like HCL. */
export function ValueTree({ value, braces, className, ...options }: ValueTreeProps): ReactNode {
  const items = isMap(value) && !braces ? childrenOf(value) : [];
  const top = { path: [], depth: 0, allowance: OPEN_ROWS, options };
  return (
    <div
      className={clsx(
        "@container wrap-anywhere w-full min-w-0 font-mono text-xs",
        options.compact ? "leading-5" : "leading-6",
        className,
      )}
    >
      {items.length > 0 ? <Children items={items} {...top} /> : <Node value={value} nameWidth={0} {...top} />}
    </div>
  );
}
