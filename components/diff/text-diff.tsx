"use client";

import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { MaskedText } from "@/components/values/masked-chip";
import { isGap, pairLines } from "@/lib/core/diff-view/lines";
import type { Gap, NumberedLine, TextPart } from "@/lib/core/diff-view/model";
import { revealInvisible } from "@/lib/core/diff-view/text";
import type { SecretReason } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { useAnswer } from "./answers";
import { FoldButton } from "./fold-button";
import { OpSymbol, ops } from "./marks";

interface SpansProps {
  line: NumberedLine;
  /** Set when the text has masked parts. */
  reasons?: readonly SecretReason[];
}

export function Spans({ line, reasons }: SpansProps): ReactNode {
  let offset = 0;
  return line.spans.map(({ text, changed }) => {
    offset += text.length + 1;
    return (
      <span key={offset} className={changed && clsx("rounded-xs py-px", ops[line.op].strong)}>
        <MaskedText text={revealInvisible(text)} reasons={reasons} />
      </span>
    );
  });
}

function Line({ line, reasons, numbers }: Partial<SpansProps> & { numbers: ("oldNumber" | "newNumber")[] }): ReactNode {
  if (!line) return <div className="bg-subtle" />;
  return (
    <div className={clsx("flex min-w-0", ops[line.op].tint)}>
      {numbers.map((side) => (
        <span
          key={side}
          aria-hidden
          className="min-w-8 shrink-0 select-none pr-1.5 text-right text-[11px] text-fg-subtle"
        >
          {line[side]}
        </span>
      ))}
      <OpSymbol op={line.op} />
      <span className="min-w-0 flex-1 whitespace-pre-wrap pr-2 pl-1">
        <Spans line={line} reasons={reasons} />
      </span>
    </div>
  );
}

interface TextDiffProps {
  parts: readonly TextPart[];
  split: boolean;
  reasons?: readonly SecretReason[];
  queryOf: (gap: Gap) => string;
}

function FoldedLines({ gap, ...text }: Omit<TextDiffProps, "parts"> & { gap: Gap }): ReactNode {
  const [open, setOpen] = useState(false);
  const { value, error, retry } = useAnswer<TextPart[]>(open ? text.queryOf(gap) : undefined);
  if (value) return <TextDiff {...text} parts={value} />;
  const count = gap.to - gap.from;
  return (
    <FoldButton
      className="bg-subtle"
      onClick={open ? retry : () => setOpen(true)}
      loading={open && !error}
      error={error}
    >
      {gap.changed > 0
        ? `${plural(count, "more line")}, ${gap.changed.toLocaleString("en")} changed`
        : plural(count, "unchanged line")}
    </FoldButton>
  );
}

function keyOf(...lines: (NumberedLine | undefined)[]): string {
  return lines.map((line) => `${line?.oldNumber}/${line?.newNumber}`).join();
}

export function TextDiff({ parts, ...text }: TextDiffProps): ReactNode {
  const { split, reasons } = text;
  return (split ? pairLines(parts) : parts).map((part) => {
    if (Array.isArray(part)) {
      return (
        <div key={keyOf(...part)} className="grid grid-cols-2 divide-x">
          <Line line={part[0]} reasons={reasons} numbers={["oldNumber"]} />
          <Line line={part[1]} reasons={reasons} numbers={["newNumber"]} />
        </div>
      );
    }
    if (isGap(part)) return <FoldedLines key={part.from} gap={part} {...text} />;
    return <Line key={keyOf(part)} line={part} reasons={reasons} numbers={["oldNumber", "newNumber"]} />;
  });
}
