"use client";

import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { type Cuts, childrenOf, cutKey, type Excerpt, type Step } from "@/lib/core/diff-view/excerpt";
import { keyText, oneLine, pathText, startsWithPath } from "@/lib/core/diff-view/text";
import { isList, isMap, type Path, type Shown } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { LeafValue } from "./leaf-value";
import { MoreButton } from "./more-button";
import { fetchPiece, usePieces } from "./use-pieces";

const FIRST_PAGE = 100;
const NEXT_PAGE = 300;
/** Rows that open unasked. Children share their parent's allowance, so a huge value starts folded. */
const OPEN_ROWS = 1500;

type Child = [step: Step, value: Shown, cuts: Cuts];

const UNCUT: Cuts = {};

interface TreeOptions {
  /** Unfolded, scrolled to and highlighted. */
  highlight?: Path;
  /** Drawn at the end of each row. Rows are the Tailwind group `group/row`, and carry `data-path`. */
  renderAside?: (path: Path, value: Shown) => ReactNode;
  /** Makes each name a link to its row. */
  hrefOf?: (path: Path) => string;
  /** Tighter lines, and short lists on one line, for a value inside a diff row. */
  compact?: boolean;
  /** The route that gives the rest of what was cut, with its query begun. */
  source?: string;
}

interface NodeProps {
  value: Shown;
  cuts: Cuts;
  path: Path;
  depth: number;
  allowance: number;
  options: TreeOptions;
}

function childrenIn({ value, cuts }: Excerpt, from?: number): Child[] {
  return childrenOf(value, from).map(([step, child]) => [step, child, cuts]);
}

/** The item that a link names, where it lies beyond what has been sent. */
function useFarItem(source: string | undefined, path: Path, step: Step | undefined): Child[] {
  const wanted = step === undefined ? undefined : JSON.stringify([...path, step]);
  const [far, setFar] = useState<Excerpt & { at: string }>();
  useEffect(() => {
    if (!source || !wanted) return;
    // A link to something that is not there highlights nothing, here as elsewhere.
    fetchPiece(source, JSON.parse(wanted)).then(
      (piece) => setFar({ ...piece, at: wanted }),
      () => {},
    );
  }, [source, wanted]);
  return step !== undefined && far && far.at === wanted ? [[step, far.value, far.cuts]] : [];
}

function indent(depth: number): { paddingLeft: string } {
  return { paddingLeft: `${Math.min(depth, 12) * 2 + 2.5}ch` };
}

function Children({ value, cuts, path, depth, allowance, options }: NodeProps): ReactNode {
  const [limit, setLimit] = useState(FIRST_PAGE);
  const { highlight, source } = options;
  const { pieces, isLoading, error, load } = usePieces(source, path);
  const items = [...childrenIn({ value, cuts }), ...pieces.flatMap((piece) => childrenIn(piece, piece.from))];
  const total = cuts[cutKey(path)]?.length ?? items.length;
  const wanted = highlight && startsWithPath(highlight, path) ? highlight[path.length] : undefined;
  const isWanted = ([step]: Child): boolean => String(step) === String(wanted);
  const isFar = wanted !== undefined && items.length < total && !items.some(isWanted);
  const far = useFarItem(source, path, isFar ? (isList(value) ? Number(wanted) : String(wanted)) : undefined);
  const page = items.slice(0, limit);
  const linked = wanted === undefined ? [] : [...items.slice(limit).filter(isWanted), ...far];

  async function showMore(): Promise<void> {
    if (page.length === items.length) await load(items.length);
    setLimit(page.length + NEXT_PAGE);
  }

  const branches = page.filter(([, child]) => isList(child) || isMap(child)).length;
  const nameWidth = Math.min(
    36,
    Math.max(0, ...page.map(([step]) => (typeof step === "string" ? keyText(step).length : 0))),
  );
  const row = ([step, child, childCuts]: Child): ReactNode => (
    <Node
      key={step}
      value={child}
      cuts={childCuts}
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
      {total > page.length && (
        <div style={indent(depth)}>
          <MoreButton aria-busy={isLoading} error={error} onClick={showMore}>
            Show more ({plural(total - page.length, "item")} left)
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

function Node({ nameWidth, ...props }: NodeProps & { nameWidth: number }): ReactNode {
  const { value, cuts, path, depth, allowance, options } = props;
  const cut = cuts[cutKey(path)];
  const inline = options.compact && !cut && isList(value) && value.length > 0 ? oneLine(value) : undefined;
  const sent = inline ? 0 : isList(value) ? value.length : isMap(value) ? Object.keys(value).length : 0;
  const count = cut && (isList(value) || isMap(value)) ? cut.length : sent;
  const { highlight, renderAside, hrefOf } = options;
  const leadsToHighlight = highlight !== undefined && path.length > 0 && startsWithPath(highlight, path);
  // A path may run on into a JSON or YAML string, whose row is then the closest there is.
  const highlighted = leadsToHighlight && (highlight.length === path.length || count === 0);
  const [chosen, setChosen] = useState<boolean>();
  const open = count > 0 && (chosen ?? (leadsToHighlight || (sent > 0 && Math.min(sent, FIRST_PAGE) <= allowance)));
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
          {count > 0 && (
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
          {count === 0 ? (
            (inline ?? <LeafValue value={value} rest={cut && { cut, path, source: options.source }} />)
          ) : (
            <span className="text-fg-subtle">
              {open ? opener : `${opener} ${plural(count, isList(value) ? "item" : "attribute")} ${closer}`}
            </span>
          )}
        </div>
        {aside && <div className="flex max-w-1/2 shrink-0 items-center gap-1 font-sans empty:hidden">{aside}</div>}
      </div>
      {open && (
        <>
          <Children {...props} depth={depth + 1} />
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
  /** For an `Excerpt`, with `source`. */
  cuts?: Cuts;
  /** Keeps the braces around a map. Without it, the map's attributes are the top rows. */
  braces?: boolean;
  className?: string;
}

/** A masked value, laid out like HCL. */
export function ValueTree({ value, cuts = UNCUT, braces, className, ...options }: ValueTreeProps): ReactNode {
  const isBare = isMap(value) && !braces && Object.keys(value).length > 0;
  const top = { value, cuts, path: [], depth: 0, allowance: OPEN_ROWS, options };
  return (
    <div
      className={clsx(
        "@container wrap-anywhere w-full min-w-0 font-mono text-xs",
        options.compact ? "leading-5" : "leading-6",
        className,
      )}
    >
      {isBare ? <Children {...top} /> : <Node nameWidth={0} {...top} />}
    </div>
  );
}
