/** A report before it is coloured or fenced. */
import type { Span } from "@/lib/core/diff/model";

export type Tone = "add" | "remove" | "change" | "danger" | "note" | "plain";

export interface Line {
  tone: Tone;
  /** Such as `+` or `-/+`. */
  sign?: string;
  depth: number;
  spans: Span[];
  heading?: true;
}

export function line(tone: Tone, depth: number, text: string, sign?: string): Line {
  return { tone, depth, spans: [{ text }], ...(sign && { sign }) };
}

/** Control characters could drive the terminal, and invisible ones make two values look alike. */
const UNSAFE = /(?![\t ])[\p{Cc}\p{Cf}\p{Z}]/gu;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r" };

export function visible(text: string): string {
  return text.replace(
    UNSAFE,
    (character) => NAMED[character] ?? `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`,
  );
}
