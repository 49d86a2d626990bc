"use client";

import { clsx } from "clsx";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { LeafValue } from "@/components/values/leaf-value";
import { MaskedChip } from "@/components/values/masked-chip";
import { ValueTree } from "@/components/values/value-tree";
import { isGap } from "@/lib/diff/view/lines";
import type { NumberedLine, Row } from "@/lib/diff/view/model";
import { leafText } from "@/lib/diff/view/text";
import { isList, isMap, isPartial, isSecret, type SecretReason, type Shown } from "@/lib/terraform/value";
import { OpSymbol, ops } from "./marks";
import { Spans } from "./text-diff";

/** Both values fit on one line when together they are no longer than this. */
const INLINE_LENGTH = 64;
const INLINE_ITEMS = 4;

export function reasonsOf({ before, after }: Row): SecretReason[] | undefined {
  const reasons = [before, after].flatMap((value) => {
    if (isSecret(value)) return [value.reason];
    return isPartial(value) ? value.reasons : [];
  });
  return reasons.length > 0 ? [...new Set(reasons)] : undefined;
}

/** The two lines of a changed one-line string, which are drawn as values rather than as a text. */
export function singleLines({ text }: Row): [NumberedLine, NumberedLine] | undefined {
  const [first, second, third] = text ?? [];
  if (!first || !second || third || isGap(first) || isGap(second)) return undefined;
  return first.op === "remove" && second.op === "add" ? [first, second] : undefined;
}

/** The value on one line, if it is a scalar or a short list of plain ones. */
function oneLine(value: Shown): string | undefined {
  if (isMap(value)) return Object.keys(value).length === 0 ? "{}" : undefined;
  if (!isList(value)) return leafText(value);
  const isPlain = value.length <= INLINE_ITEMS && value.every((item) => typeof item !== "object");
  const text = isPlain ? `[${value.map(leafText).join(", ")}]` : undefined;
  return text && text.length <= INLINE_LENGTH ? text : undefined;
}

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

  const texts = [old, current].map((side) => (side ? oneLine(side.value) : ""));
  const isInline = texts.every((text) => text !== undefined && !/\\n|^"[[{]/.test(text));
  if (isInline && (!old || !current || texts.join("").length <= INLINE_LENGTH)) {
    return (
      <>
        {old && <InlineSide {...old} />}
        {old && current && <ArrowRight aria-hidden className="mx-1.5 inline size-3 text-fg-subtle" />}
        {current && <InlineSide {...current} />}
        <span className="ml-2">{children}</span>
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
