/** Users' text in a forge's Markdown. Forges find mentions and references after resolving escapes, but never in code. */
import { visible } from "./lines";

const ORDINARY_WORD = /^[("']?[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’/-][\p{L}\p{M}\p{N}]+)*[)"']?[.,:;?]?$/u;
/** A commit's hash, or an issue such as GH-12. */
const REFERENCE = /[0-9a-f]{7}|-\d/i;
const LIST_NUMBER = /^\d+[.)]/;

/** Longer than any run of backticks in the text. */
export function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

function span(text: string): string {
  const fence = fenceFor(text, 1);
  const pad = fence.length > 1 ? " " : "";
  // Azure DevOps spells a mention @<id>, and does not say that code is exempt.
  return text && fence + pad + text.replaceAll("@<", "@\u200b<") + pad + fence;
}

/** As code, on one line. Bars stay outside the spans, since in a table one would end the cell, and the span with it. */
export function commentCode(text: string): string {
  return visible(text).split("|").map(span).join("\\|");
}

/** On one line, fit for a paragraph, heading, list or table. Whatever is not an ordinary word is set as code. */
export function commentText(text: string): string {
  const words = visible(text).split(/\s+/).filter(Boolean);
  const isInert = (word: string, position: number): boolean =>
    ORDINARY_WORD.test(word) && !REFERENCE.test(word) && !(position === 0 && LIST_NUMBER.test(word));
  return words.map((word, position) => (isInert(word, position) ? word : commentCode(word))).join(" ");
}
