"use client";

import { clsx } from "clsx";
import { Link2, MessageSquarePlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import type { ChangeDetail, Row, Sides } from "@/lib/core/diff-view/model";
import { ask, type Question } from "@/lib/core/diff-view/query";
import { layoutOf, reasonsOf, startsBrief } from "@/lib/core/diff-view/row-layout";
import { labelSteps, revealInvisible } from "@/lib/core/diff-view/text";
import { annotationsIn } from "./annotations";
import { useAnswer } from "./answers";
import { FoldButton } from "./fold-button";
import { OpSymbol, SeverityFlag } from "./marks";
import { RowMasking } from "./row-masking";
import { RowTags } from "./row-tags";
import { BriefValues, RowValues } from "./row-values";
import { TextDiff } from "./text-diff";
import { type Arrival, useView } from "./view-context";
import { Why, WhyButton } from "./why";

export function askAbout(change: ChangeDetail, question: Question, fields?: Record<string, number>): string {
  return ask(question, { section: change.section, resource: change.key, ...fields });
}

/** The last name stands out, and a long path wraps between its steps. */
function Label({ label }: { label: string }): ReactNode {
  const steps = labelSteps(revealInvisible(label || "(whole object)"));
  let offset = 0;
  return steps.map((step, position) => {
    offset += step.length;
    return (
      <span key={offset} className={position < steps.length - 1 ? "text-fg-subtle" : "font-medium"}>
        <wbr />
        {step}
      </span>
    );
  });
}

interface AttributeRowProps {
  change: ChangeDetail;
  row: Row;
  /** Set when the URL links to this row. */
  arrival?: Arrival;
  withFooter: boolean;
}

export function AttributeRow({ change, row: sent, arrival, withFooter }: AttributeRowProps): ReactNode {
  const { split, annotations, hrefOf } = useView();
  const { onComment, rowFooter } = annotationsIn(change.section, annotations);
  // Most rows are only read, and a button on each would double the cost of drawing them.
  const [wasVisited, setVisited] = useState(false);
  const [wantsWhole, setWantsWhole] = useState(false);
  const valuesQuery = (): string => askAbout(change, "row-values", { row: sent.index });
  const whole = useAnswer<Sides>(wantsWhole ? valuesQuery() : undefined);
  const row: Row = whole.value ? { ...sent, ...whole.value, text: undefined, clipped: undefined } : sent;
  const [brief, setBrief] = useState(() => startsBrief(sent));
  const layout = brief ? "inline" : layoutOf(row);
  const isBelow = layout === "text" || (layout === "block" && !split);
  const tagsAtLabel = isBelow || (split && !brief);
  const [asksWhy, setAsksWhy] = useState(false);
  const tags = (
    <>
      <RowTags row={row} />{" "}
      {change.code?.trails.includes("rows") && (
        <WhyButton
          subject={row.label}
          open={asksWhy}
          onClick={() => setAsksWhy(!asksWhy)}
          quiet={change.isWhole || (row.unknown && !row.forcesReplacement && change.action === "replace")}
        />
      )}
    </>
  );
  const footer = withFooter && rowFooter?.(change, sent);
  const link = (): string => location.origin + hrefOf({ section: change.section, key: change.key, path: row.path });

  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the handlers only bring out the row's buttons */}
      <div
        ref={arrival?.rows[0]?.index === row.index ? arrival.land : undefined}
        tabIndex={-1}
        data-stop="row"
        onPointerEnter={() => setVisited(true)}
        onFocus={() => setVisited(true)}
        aria-current={arrival && "location"}
        className={clsx(
          "group/row relative col-span-full grid scroll-my-28 grid-cols-subgrid py-px pr-3 outline-none focus:shadow-[inset_3px_0_var(--color-accent)]",
          arrival ? "bg-accent-soft" : "hover:bg-subtle focus:bg-subtle",
        )}
      >
        <div className={clsx("flex min-w-0 gap-1.5 pr-4 pl-3", isBelow && "col-span-full")}>
          <OpSymbol op={row.op} />
          <span className="min-w-0">
            <Label label={row.label} />
            {row.severity && <SeverityFlag severity={row.severity} className="ml-1.5" />} {tagsAtLabel && tags}
          </span>
        </div>
        {layout !== "text" && (
          <div className={clsx("min-w-0 pl-8", isBelow ? "col-span-full pb-1" : "@2xl:pl-0")}>
            {brief ? (
              <BriefValues row={row} onShow={() => setBrief(false)}>
                {tags}
              </BriefValues>
            ) : (
              <RowValues row={row} split={split}>
                {!tagsAtLabel && tags}
              </RowValues>
            )}
          </div>
        )}
        {layout === "text" && (
          <div className="col-span-full mb-1 @2xl:ml-8 ml-3 overflow-clip rounded-md border bg-surface leading-5">
            <TextDiff
              parts={row.text ?? []}
              split={split}
              reasons={reasonsOf(row)}
              queryOf={({ from, to }) => askAbout(change, "lines", { row: row.index, start: from, end: to })}
            />
          </div>
        )}
        {row.clipped && !brief && (
          <FoldButton
            onClick={wantsWhole ? whole.retry : () => setWantsWhole(true)}
            loading={wantsWhole && !whole.error}
            error={whole.error}
          >
            Shortened. Show the whole value
          </FoldButton>
        )}
        <div className="absolute top-0 right-2 flex rounded-md border bg-surface opacity-0 shadow-xs pointer-coarse:pointer-events-none empty:hidden group-focus-within/row:pointer-events-auto group-focus-within/row:opacity-100 group-hover/row:opacity-100">
          {wasVisited && <RowMasking change={change} row={row} query={valuesQuery()} />}
          {wasVisited && <CopyButton text={link} label={`Copy link to ${row.label}`} icon={<Link2 />} />}
          {onComment && (
            <Button
              data-comment
              variant="ghost"
              size="icon"
              aria-label={`Comment on ${row.label}`}
              title="Comment (c)"
              onClick={() => onComment(change, sent)}
            >
              <MessageSquarePlus />
            </Button>
          )}
        </div>
      </div>
      {asksWhy && (
        <div className="col-span-full min-w-0 py-1 pr-3 @2xl:pl-8 pl-3 contain-inline-size">
          <Why change={change} about={sent.index} subject={row.label} />
        </div>
      )}
      {footer && (
        <div className="col-span-full min-w-0 font-sans text-sm contain-inline-size empty:hidden">{footer}</div>
      )}
    </>
  );
}
