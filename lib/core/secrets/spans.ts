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
}

/** Sorted and without overlaps. A span that touches an earlier masking's token takes in all of it. */
export function mergeSpans(text: string, spans: Span[]): Span[] {
  const tokens = text.includes("⟦") ? [...text.matchAll(SECRET_TOKENS)] : [];
  const masked = new Set(
    tokens.map(({ index, 0: token }): Span => ({ start: index, end: index + token.length, reason: "copy" })),
  );
  const merged: Span[] = [];
  for (const span of [...masked, ...spans].sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else if (span.end > last.end) merged[merged.length - 1] = { start: last.start, end: span.end, reason: last.reason };
  }
  return merged.filter((span) => !masked.has(span));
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
