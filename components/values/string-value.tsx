"use client";

import { type ReactNode, useMemo, useState } from "react";
import type { Cut } from "@/lib/core/diff-view/excerpt";
import { isMultiline, prettyJson, quote, revealInvisible } from "@/lib/core/diff-view/text";
import { isPartial, type Path, type Shown, type ShownPartial } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { MaskedText, whyMasked } from "./masked-chip";
import { MoreButton } from "./more-button";
import { usePieces } from "./use-pieces";

const FIRST_CHARACTERS = 2000;
const FIRST_LINES = 40;
const MORE_CHARACTERS = 50_000;

function firstLength(text: string): number {
  const head = text.slice(0, FIRST_CHARACTERS).split("\n", FIRST_LINES).join("\n");
  return text.length - head.length < 200 ? text.length : head.length;
}

/** For a text of which only the start was sent. */
export interface Rest {
  cut: Cut;
  source: string | undefined;
  path: Path;
}

function textOf(value: Shown): string {
  return typeof value === "string" ? value : isPartial(value) ? value.text : "";
}

export function StringValue({ value, rest }: { value: string | ShownPartial; rest?: Rest }): ReactNode {
  const partial = typeof value === "string" ? undefined : value;
  const { pieces, isLoading, error, load } = usePieces(rest?.source, rest?.path ?? []);
  const raw = textOf(value) + pieces.map((piece) => textOf(piece.value)).join("");
  const isCut = rest !== undefined;
  const indented = useMemo(() => (isCut ? undefined : prettyJson(raw)), [raw, isCut]);
  const [extra, setExtra] = useState(0);

  const json = indented !== undefined || rest?.cut.isJson;
  const text = indented ?? raw;
  const isBlock = isMultiline(text);
  const visible = pieces.length > 0 ? text : text.slice(0, firstLength(text) + extra);
  const hidden = (rest?.cut.length ?? text.length) - visible.length;
  const notes = [
    json && "JSON",
    !json && isBlock && "text",
    partial?.encoding && `decoded from ${partial.encoding}`,
    partial && `partly masked: ${whyMasked(partial.reasons)}`,
  ].filter(Boolean);
  const note = notes.length > 0 && <span className="font-sans text-fg-subtle">{notes.join(" · ")}</span>;
  const more = hidden > 0 && (
    <MoreButton
      aria-busy={isLoading}
      error={error}
      onClick={() => (rest ? load(text.length) : setExtra(extra + MORE_CHARACTERS))}
    >
      Show more ({plural(hidden, "character")} left)
    </MoreButton>
  );

  if (isBlock) {
    return (
      <>
        {note}
        <span className="block whitespace-pre-wrap border-line-strong border-l pl-3 leading-5">
          <MaskedText text={revealInvisible(visible)} reasons={partial?.reasons} />
        </span>
        {more}
      </>
    );
  }
  return (
    <>
      <span className="whitespace-pre-wrap">
        <MaskedText text={hidden > 0 ? `${quote(visible).slice(0, -1)}…` : quote(visible)} reasons={partial?.reasons} />
      </span>
      {note && <> {note}</>}
      {more && <> {more}</>}
    </>
  );
}
