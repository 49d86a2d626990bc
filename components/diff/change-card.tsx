"use client";

import { clsx } from "clsx";
import { Braces, ChevronRight, Link2 } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { setUrlParams } from "@/components/ui/use-url-state";
import { type ChangeDetail, isBareSection } from "@/lib/core/diff-view/model";
import { revealInvisible } from "@/lib/core/diff-view/text";
import { stringifyExact, toPlain } from "@/lib/core/terraform/shown";
import { annotationsIn } from "./annotations";
import { CauseLine, CodeLine, Provisioners } from "./change-code";
import { MarkSymbol, marks, SeverityBadge } from "./marks";
import { Run } from "./row-run";
import { UnchangedAttributes } from "./unchanged-attributes";
import { useOpen } from "./use-open";
import { useView } from "./view-context";
import { markWords } from "./wording";

function Address({ change: { key, address, module } }: { change: ChangeDetail }): ReactNode {
  const prefix = module && address.startsWith(`${module}.`) ? `${module}.` : "";
  return (
    <h3 className="wrap-anywhere min-w-0 font-mono text-[13px]">
      <span className="text-fg-subtle">{revealInvisible(prefix)}</span>
      <wbr />
      <span className="font-semibold">{revealInvisible(address.slice(prefix.length))}</span>
      <span className="text-fg-muted">{key.startsWith(address) && key.slice(address.length)}</span>
    </h3>
  );
}

function Notes({ change }: { change: ChangeDetail }): ReactNode {
  const { previousAddress, importing, code, cause } = change;
  const facts = [
    ["Moved from", previousAddress],
    ["Imported by the id", importing === undefined ? undefined : stringifyExact(toPlain(importing))],
  ].filter(([, value]) => value);
  // The provisioners themselves are shown below.
  const notes = change.notes.filter((note) => !(code?.provisioners.length && note.startsWith("Runs ")));
  return (
    <ul className="wrap-anywhere space-y-0.5 border-b py-1.5 pr-3 pl-8.5 text-[13px] text-fg-muted last:border-b-0 empty:hidden">
      {code && <CodeLine subject={change} code={code} />}
      {facts.map(([words, value]) => (
        <li key={words}>
          {words} <code className="text-fg text-xs">{value}</code>
        </li>
      ))}
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
      {cause && <CauseLine cause={cause} />}
    </ul>
  );
}

function Body({ change }: { change: ChangeDetail }): ReactNode {
  const { arrival: anyArrival, pins, split } = useView();
  const arrival = anyArrival?.section === change.section && anyArrival.key === change.key ? anyArrival : undefined;
  const pinned = pins.filter(({ section, key }) => section === change.section && key === change.key);
  const kept = [...pinned.flatMap(({ rows }) => rows), ...(arrival?.rows ?? [])];
  return (
    <>
      <Notes change={change} />
      <Provisioners subject={change} code={change.code} />
      <div
        className={clsx(
          "wrap-anywhere grid grid-cols-1 py-1 font-mono text-xs leading-6 empty:hidden",
          split ? "@2xl:grid-cols-[fit-content(35%)_minmax(0,1fr)]" : "@2xl:grid-cols-[fit-content(42%)_minmax(0,1fr)]",
        )}
      >
        {change.runs.map((run) => (
          <Run key={run.kind} change={change} run={run} kept={kept} arrival={arrival} />
        ))}
        {change.unchanged !== null && (
          <UnchangedAttributes change={change} highlight={arrival?.rows.length === 0 ? arrival.path : undefined} />
        )}
      </div>
    </>
  );
}

export const ChangeCard = memo(function ChangeCard({ change }: { change: ChangeDetail }): ReactNode {
  const { isPlan, environments, arrival: anyArrival, hrefOf, annotations } = useView();
  const { section, key, mark } = change;
  const { changeAside, changeFooter, isCollapsed, onComment } = annotationsIn(section, annotations);
  const arrival = anyArrival?.section === section && anyArrival.key === key ? anyArrival : undefined;
  const [open, toggle] = useOpen(!isCollapsed?.(key), arrival?.visit);
  const footer = changeFooter?.(change);
  const isFuture = isPlan && section !== "drift" && section !== "other-drift";

  return (
    <article
      ref={arrival?.rows.length === 0 ? arrival.land : undefined}
      aria-label={key}
      tabIndex={-1}
      data-stop="change"
      className={clsx(
        "@container scroll-mt-[calc(var(--sticky-top)+12px)] overflow-clip rounded-lg border bg-surface shadow-xs outline-none focus:border-accent focus:ring-1 focus:ring-accent",
        arrival && "border-accent",
      )}
    >
      {!isBareSection(section) && (
        <div
          data-sticky
          className="group/head @2xl:sticky top-(--sticky-top) z-10 flex flex-wrap items-start gap-x-2 bg-subtle px-1.5 py-1.5 shadow-[0_1px_var(--color-line)] print:static"
        >
          <div className="flex min-w-0 flex-1 basis-64 items-start gap-1.5">
            <Button
              data-toggle
              variant="ghost"
              size="icon"
              aria-expanded={open}
              aria-label={`Details of ${key}`}
              onClick={toggle}
            >
              <ChevronRight className={clsx(open && "rotate-90")} />
            </Button>
            <span className="flex h-6 items-center">
              <MarkSymbol mark={mark} />
            </span>
            <div className="flex min-h-6 min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-0.5 pl-0.5">
              <Address change={change} />
              <Badge tone={marks[mark].tone}>{markWords(mark, { isPlan: isFuture, environments })}</Badge>
              {change.severity && <SeverityBadge severity={change.severity} />}
              <span className="@2xl:block hidden w-0 flex-1 truncate text-fg-subtle text-xs">{change.caption}</span>
            </div>
          </div>
          <div className="ml-auto flex min-h-6 items-center gap-0.5">
            <CopyButton text={change.address} label="Copy address" />
            <CopyButton
              text={() => location.origin + hrefOf({ section, key, path: arrival?.path })}
              label="Copy link"
              icon={<Link2 />}
            />
            {change.hasObject && (
              <Button
                variant="ghost"
                size="icon"
                aria-label="Raw JSON"
                title="Raw JSON"
                onClick={() => setUrlParams({ raw: `${section}:${key}` })}
              >
                <Braces />
              </Button>
            )}
            {onComment && <button type="button" hidden data-comment onClick={() => onComment(change)} />}
            {changeAside && <div className="flex items-center gap-2 px-1 text-xs">{changeAside(change)}</div>}
          </div>
        </div>
      )}
      {open && <Body change={change} />}
      {footer && <div className="border-t empty:hidden">{footer}</div>}
    </article>
  );
});
