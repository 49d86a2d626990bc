"use client";

import { type ReactNode, useMemo, useState } from "react";
import { isMultiline, prettyJson, quote, revealInvisible } from "@/lib/core/diff-view/text";
import type { ShownPartial } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { MaskedText, whyMasked } from "./masked-chip";
import { MoreButton } from "./more-button";

const FIRST_CHARACTERS = 2000;
const FIRST_LINES = 40;
const MORE_CHARACTERS = 50_000;

function firstLength(text: string): number {
  const head = text.slice(0, FIRST_CHARACTERS).split("\n", FIRST_LINES).join("\n");
  return text.length - head.length < 200 ? text.length : head.length;
}

export function StringValue({ value }: { value: string | ShownPartial }): ReactNode {
  const partial = typeof value === "string" ? undefined : value;
  const raw = typeof value === "string" ? value : value.text;
  const json = useMemo(() => prettyJson(raw), [raw]);
  const [extra, setExtra] = useState(0);

  const text = json ?? raw;
  const isBlock = isMultiline(text);
  const visible = text.slice(0, firstLength(text) + extra);
  const hidden = text.length - visible.length;
  const notes = [
    json && "JSON",
    !json && isBlock && "text",
    partial?.encoding && `decoded from ${partial.encoding}`,
    partial && `partly masked: ${whyMasked(partial.reasons)}`,
  ].filter(Boolean);
  const note = notes.length > 0 && <span className="font-sans text-fg-subtle">{notes.join(" · ")}</span>;
  const more = hidden > 0 && (
    <MoreButton onClick={() => setExtra(extra + MORE_CHARACTERS)}>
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
