/** Text by line, with word highlights. Texts may hold secret tokens; the lines given back do not. */
import { HIDDEN_TEXT, SECRET_TOKENS, type SecretReason, secretToken } from "@/lib/core/terraform/value";
import { align, type Gap, isGap, type Match, segments } from "./align";
import type { Span, TextLine } from "./model";

const WORDS = new RegExp(`${SECRET_TOKENS.source}|[\\p{L}\\p{N}_]+|\\s+|[^]`, "gu");

/** Longer lines and larger blocks are shown as removed and added, without word highlights. */
const MAX_LINE_LENGTH = 20_000;
const MAX_LINE_COMPARISONS = 2500;
const MAX_HIGHLIGHTED_LINES = 2000;
/** A line edited more than this is highlighted from its first change to its last. */
const MAX_WORD_EDITS = 60;

export interface TextDiff {
  lines: TextLine[];
  /** One side ends its lines with CRLF and the other does not. That alone does not mark a line as changed. */
  converted: boolean;
  /** The two texts, with whatever stands opposite a secret masked too. */
  before: string;
  after: string;
}

export function diffText(before: string, after: string): TextDiff {
  const [old, next] = [before.split("\n"), after.split("\n")];
  // Converting a file's line endings must not bury the lines that were edited as well.
  const converted = old.length > 1 && next.length > 1 && before.includes("\r\n") !== after.includes("\r\n");
  const comparable = (texts: string[]): string[] => (converted ? texts.map((text) => text.replace(/\r$/, "")) : texts);
  const lines: TextLine[] = [];
  let highlighted = 0;
  for (const segment of segments(align(comparable(old), comparable(next)), old.length, next.length)) {
    if (!isGap(segment)) {
      lines.push({ op: "same", spans: [{ text: hideTokens(next[segment[1]] as string) }] });
      continue;
    }
    const [oldSpans, newSpans] = [new Map<number, Span[]>(), new Map<number, Span[]>()];
    for (const [from, to] of pairLines(segment, old, next)) {
      const oldLine = maskOpposite(old[from] as string, next[to] as string);
      const newLine = maskOpposite(next[to] as string, old[from] as string);
      [old[from], next[to]] = [oldLine, newLine];
      const spans = highlighted++ < MAX_HIGHLIGHTED_LINES ? diffWords(oldLine, newLine) : undefined;
      if (!spans) continue;
      oldSpans.set(from, spans[0]);
      newSpans.set(to, spans[1]);
    }
    for (const index of segment.before) lines.push(lineOf("remove", old[index] as string, oldSpans.get(index)));
    for (const index of segment.after) lines.push(lineOf("add", next[index] as string, newSpans.get(index)));
  }
  const last = lines.at(-1);
  if (last?.op === "same" && last.spans[0]?.text === "") lines.pop();
  return { lines, converted, before: old.join("\n"), after: next.join("\n") };
}

function lineOf(op: TextLine["op"], text: string, spans: Span[] | undefined): TextLine {
  return { op, spans: spans ?? [{ text: hideTokens(text) }] };
}

function hideTokens(text: string): string {
  return text.includes("⟦") ? text.replace(SECRET_TOKENS, HIDDEN_TEXT) : text;
}

/** Which removed line became which added line: by position in a block of equal size, otherwise by shared ends. */
function pairLines(gap: Gap, old: string[], next: string[]): Match[] {
  if (gap.before.length === gap.after.length)
    return gap.before.map((from, index) => [from, gap.after[index] as number]);
  if (gap.before.length * gap.after.length > MAX_LINE_COMPARISONS) return [];
  const pairs: Match[] = [];
  for (const from of gap.before) {
    let best: { to: number; share: number } | undefined;
    for (const to of gap.after.filter((index) => index > (pairs.at(-1)?.[1] ?? -1))) {
      const [a, b] = [hideTokens(old[from] as string).trim(), hideTokens(next[to] as string).trim()];
      const [head, tail] = sharedEnds(a, b);
      const share = (head + tail) / Math.max(1, Math.min(a.length, b.length));
      if (share > (best?.share ?? 0.3)) best = { to, share };
    }
    if (best) pairs.push([from, best.to]);
  }
  return pairs;
}

function sharedEnds(a: string, b: string): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

/** What a secret replaces, or is replaced by, is likely a secret too. A line that only gains one is left alone. */
function maskOpposite(line: string, other: string): string {
  if (!other.includes("⟦") || line.search(SECRET_TOKENS) >= 0) return line;
  const [token] = other.matchAll(SECRET_TOKENS);
  if (!token) return line;
  const [head, tail] = sharedEnds(line, other);
  if (head + tail === line.length) return line;
  return line.slice(0, head) + secretToken(token[1] as SecretReason, "-".repeat(16)) + line.slice(line.length - tail);
}

function diffWords(before: string, after: string): [Span[], Span[]] | undefined {
  if (before.length > MAX_LINE_LENGTH || after.length > MAX_LINE_LENGTH) return undefined;
  const [old, next] = [before.match(WORDS) ?? [], after.match(WORDS) ?? []];
  const matches = align(old, next, MAX_WORD_EDITS);
  return [spansOf(old, new Set(matches.map(([from]) => from))), spansOf(next, new Set(matches.map(([, to]) => to)))];
}

function spansOf(words: readonly string[], kept: Set<number>): Span[] {
  const spans: Span[] = [];
  words.forEach((word, index) => {
    // A lone space or mark between two changed words reads better as part of one highlight.
    const bridges = index > 0 && index < words.length - 1 && !kept.has(index - 1) && !kept.has(index + 1);
    const changed = !kept.has(index) || (bridges && /^\W$/.test(word));
    const last = spans.at(-1);
    if (last && (last.changed ?? false) === changed) last.text += hideTokens(word);
    else spans.push({ text: hideTokens(word), ...(changed && { changed }) });
  });
  return spans;
}
