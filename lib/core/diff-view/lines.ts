/** Folds a text diff to its changed lines and their neighbours. */
import type { Span, TextLine } from "@/lib/core/diff/model";
import { type Budget, clipText } from "./clip";
import type { Gap, NumberedLine, TextPart } from "./model";

const CONTEXT = 3;
/** A shorter run takes no more room than its fold would. */
const SHORTEST_FOLD = 4;
const LINES_PER_ANSWER = 200;
const CHARACTERS_PER_ANSWER = 40_000;
const CHARACTERS_PER_LINE = 3000;
const SPANS_PER_LINE = 100;
/** Kept at each end of a long unchanged span. */
const SPAN_CONTEXT = 200;

export function isGap(part: TextPart): part is Gap {
  return "from" in part;
}

function lengthOf(spans: readonly Span[]): number {
  return spans.reduce((sum, span) => sum + span.text.length, 0);
}

/** Shortens the unchanged spans first, so that a change at the end of a long line stays in view. */
function clipSpans(spans: Span[], budget: Budget): Span[] {
  if (spans.length <= SPANS_PER_LINE && lengthOf(spans) <= CHARACTERS_PER_LINE) return spans;
  budget.clipped = true;
  const kept: Span[] = [];
  let room = CHARACTERS_PER_LINE;
  for (const span of spans) {
    if (room <= 0 || kept.length === SPANS_PER_LINE) return [...kept, { text: "…" }];
    const elide = !span.changed && span.text.length > 3 * SPAN_CONTEXT;
    const text = elide
      ? `${span.text.slice(0, SPAN_CONTEXT)} … ${span.text.slice(-SPAN_CONTEXT)}`
      : clipText(span.text, room);
    room -= text.length;
    kept.push({ ...span, text });
  }
  return kept;
}

function gapOf(lines: readonly TextLine[], from: number, to: number): Gap {
  return { from, to, changed: lines.slice(from, to).filter((line) => line.op !== "same").length };
}

/** Where the unchanged lines that may be folded at `position` end, or `position` if none may. */
function foldEnd(lines: readonly TextLine[], position: number, to: number): number {
  const recent = lines.slice(Math.max(0, position - CONTEXT), position + 1);
  if (recent.some((line) => line.op !== "same")) return position;
  let next = position;
  while (next < lines.length && lines[next]?.op === "same") next++;
  const end = Math.min(to, next === lines.length ? next : next - CONTEXT);
  return end - position >= SHORTEST_FOLD ? end : position;
}

/** Lines `from` up to `to`. A range without changes was asked for to be read, so only its excess is left out. */
export function textParts(lines: readonly TextLine[], budget: Budget, from = 0, to = lines.length): TextPart[] {
  const end = Math.min(to, lines.length);
  const folds = gapOf(lines, from, end).changed > 0;
  const parts: TextPart[] = [];
  let room = CHARACTERS_PER_ANSWER;
  let oldNumber = 0;
  let newNumber = 0;
  let resumeAt = from;
  for (const [position, line] of lines.entries()) {
    if (position >= end) break;
    if (line.op !== "add") oldNumber++;
    if (line.op !== "remove") newNumber++;
    if (position < resumeAt) continue;
    if (parts.length >= LINES_PER_ANSWER || room <= 0) return [...parts, gapOf(lines, position, end)];
    if (folds) resumeAt = foldEnd(lines, position, end);
    if (resumeAt > position) {
      parts.push({ from: position, to: resumeAt, changed: 0 });
      continue;
    }
    const spans = clipSpans(line.spans, budget);
    room -= lengthOf(spans) + 20 * spans.length;
    parts.push({
      op: line.op,
      spans,
      ...(line.op !== "add" && { oldNumber }),
      ...(line.op !== "remove" && { newNumber }),
    });
  }
  return parts;
}

export type LinePair = [old: NumberedLine | undefined, current: NumberedLine | undefined];

/** For side by side: each removed line faces the line that took its place. */
export function pairLines(parts: readonly TextPart[]): (LinePair | Gap)[] {
  const paired: (LinePair | Gap)[] = [];
  let waiting: LinePair[] = [];
  for (const part of parts) {
    if (isGap(part) || part.op === "same") {
      waiting = [];
      paired.push(isGap(part) ? part : [part, part]);
    } else if (part.op === "remove") {
      const pair: LinePair = [part, undefined];
      waiting.push(pair);
      paired.push(pair);
    } else {
      const pair = waiting.shift();
      if (pair) pair[1] = part;
      else paired.push([undefined, part]);
    }
  }
  return paired;
}
