import { SECRET_TOKENS, type SecretReason, secretToken } from "@/lib/core/terraform/value";
import type { Hasher } from "./model";

/** A secret part of a text. */
export interface Span {
  start: number;
  end: number;
  reason: SecretReason;
  /** The secret itself, where the text holds it escaped. */
  secret?: string;
  /** Of the secret, where the text holds it partly masked. */
  digest?: string;
  /** The digest of the known secret that this is a copy of. */
  copyOf?: string;
}

function tokensIn(text: string): Span[] {
  const tokens = text.includes("⟦") ? [...text.matchAll(SECRET_TOKENS)] : [];
  return tokens.map(({ index, 0: token }) => ({ start: index, end: index + token.length, reason: "copy" }));
}

function joinOverlaps(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = joined.at(-1);
    if (!last || span.start >= last.end) joined.push(span);
    else if (span.end > last.end) joined[joined.length - 1] = { start: last.start, end: span.end, reason: last.reason };
  }
  return joined;
}

/**
 * A copy of a secret stops at a mask that reaches beyond it. A scrub cannot know what that mask hides, so only this
 * way does it give the same two masks as reading the file again.
 */
export function clipCopies(text: string, spans: Span[]): Span[] {
  if (!spans.some(({ copyOf }) => copyOf)) return spans;
  const others = joinOverlaps([...tokensIn(text), ...spans.filter(({ copyOf }) => !copyOf)]);
  if (others.length === 0) return spans;
  const within = new Int32Array(text.length + 1).fill(-1);
  for (const [index, { start, end }] of others.entries()) within.fill(index, start + 1, end);
  return spans.flatMap((span) => {
    const [before, after] = [others[within[span.start] ?? -1], others[within[span.end] ?? -1]];
    if (!span.copyOf || (!before && !after)) return [span];
    const [start, end] = [before?.end ?? span.start, after?.start ?? span.end];
    return start < end ? [{ ...span, start, end, digest: span.copyOf }] : [];
  });
}

/** Sorted and without overlaps. A span that touches an earlier masking's token takes in all of it. */
export function mergeSpans(text: string, spans: Span[]): Span[] {
  const masked = new Set(tokensIn(text));
  return joinOverlaps([...masked, ...spans]).filter((span) => !masked.has(span));
}

export function replaceSpans(text: string, merged: Span[], hasher: Hasher): string {
  let result = "";
  let done = 0;
  for (const { start, end, reason, digest } of merged) {
    result += text.slice(done, start) + secretToken(reason, digest ?? hasher.text(text.slice(start, end)));
    done = end;
  }
  return result + text.slice(done);
}
