"use client";

import { clsx } from "clsx";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { LeafValue } from "@/components/values/leaf-value";
import { MaskedChip } from "@/components/values/masked-chip";
import { MoreButton } from "@/components/values/more-button";
import { ValueTree } from "@/components/values/value-tree";
import type { NumberedLine, Row } from "@/lib/core/diff-view/model";
import { kindOf, layoutOf, reasonsOf, singleLines } from "@/lib/core/diff-view/row-layout";
import { oneLine } from "@/lib/core/diff-view/text";
import { isList, isMap, isSecret, isUnknown, type SecretReason, type Shown } from "@/lib/core/terraform/value";
import { OpSymbol, ops } from "./marks";
import { Spans } from "./text-diff";

interface SideProps {
  op: "add" | "remove";
  value: Shown;
  line?: NumberedLine;
  reasons?: SecretReason[];
}

function Content({ value, line, reasons }: SideProps): ReactNode {
  if (line) {
    return (
      <span className="whitespace-pre-wrap">
        "<Spans line={line} reasons={reasons} />"
      </span>
    );
  }
  if (isSecret(value)) return <MaskedChip reasons={[value.reason]} brief />;
  if (!isList(value) && !isMap(value)) return <LeafValue value={value} />;
  return oneLine(value) ?? <ValueTree value={value} braces compact />;
}

function InlineSide(side: SideProps): ReactNode {
  return (
    <span className={clsx("relative rounded-sm box-decoration-clone px-1 py-0.5", ops[side.op].tint)}>
      <span className="sr-only">{side.op === "remove" ? "old value " : "new value "}</span>
      <Content {...side} />
    </span>
  );
}

function BlockSide({ symbol, ...side }: SideProps & { symbol: boolean }): ReactNode {
  return (
    <div className={clsx("flex min-w-0 rounded-sm px-1", ops[side.op].tint)}>
      {symbol && <OpSymbol op={side.op} />}
      <div className={clsx("min-w-0 flex-1", symbol && "pl-1")}>
        <Content {...side} />
      </div>
    </div>
  );
}

/** A row's old and new value, followed by `children`. */
export function RowValues({ row, split, children }: { row: Row; split: boolean; children?: ReactNode }): ReactNode {
  const lines = singleLines(row);
  const reasons = reasonsOf(row);
  const old: SideProps | undefined =
    row.before === undefined ? undefined : { op: "remove", value: row.before, line: lines?.[0], reasons };
  const current: SideProps | undefined =
    row.after === undefined ? undefined : { op: "add", value: row.after, line: lines?.[1], reasons };

  if (split) {
    return (
      <>
        <div className="grid grid-cols-2 gap-1">
          {old ? <BlockSide {...old} symbol /> : <div className="rounded-sm bg-subtle" />}
          {current ? <BlockSide {...current} symbol /> : <div className="rounded-sm bg-subtle" />}
        </div>
        {children}
      </>
    );
  }

  if (layoutOf(row) === "inline") {
    return (
      <>
        {old && <InlineSide {...old} />}
        {old && current && <ArrowRight aria-hidden className="mx-1.5 inline size-3 text-fg-subtle" />}
        {current && <InlineSide {...current} />} {children}
      </>
    );
  }
  return (
    <>
      {old && <BlockSide {...old} symbol={!!current} />}
      {current && <BlockSide {...current} symbol={!!old} />}
      {children}
    </>
  );
}

/** In place of bulky values that say little, until the reader asks for them. */
export function BriefValues({
  row,
  onShow,
  children,
}: {
  row: Row;
  onShow: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      {isUnknown(row.after) && (
        <>
          <span className="rounded-sm bg-remove-soft px-1 py-0.5">{kindOf(row.before)}</span>
          <ArrowRight aria-hidden className="mx-1.5 inline size-3 text-fg-subtle" />
          <InlineSide op="add" value={row.after} />{" "}
        </>
      )}
      {children} <MoreButton onClick={onShow}>{row.only ? "Show the difference" : "Show the old value"}</MoreButton>
    </>
  );
}
