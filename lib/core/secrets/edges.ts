/** How a guessed word starts and ends. That is all it shares for certain with a secret that it covers only in part. */
import { findEscaped } from "./copies";
import type { Hasher } from "./model";

export const EDGE_LENGTH = 4;

/** The word starts after a backslash, and so with the rest of an escape. */
const REST_OF_ESCAPE = /^(?:[nrtbf]|u[\da-fA-F]{4})/;

export function startEdge(text: string, start: number, hasher: Hasher): string {
  return hasher.structure(`starts ${text.slice(start, start + EDGE_LENGTH)}`);
}

export function endEdge(text: string, end: number, hasher: Hasher): string {
  return hasher.structure(`ends ${text.slice(end - EDGE_LENGTH, end)}`);
}

/** The digests by which a secret finds a guessed word: its edges in each spelling, and each other spelling whole. */
export function edgesOf(word: string, hasher: Hasher): string[] {
  const spellings = new Set([word]);
  for (const written of REST_OF_ESCAPE.test(word) ? [word, `\\${word}`] : [word]) {
    findEscaped(written, (plain) => {
      if (!plain.startsWith("\\")) spellings.add(plain);
      return [];
    });
  }
  const edges = [...spellings].flatMap((spelling) => [
    startEdge(spelling, 0, hasher),
    endEdge(spelling, spelling.length, hasher),
    ...(spelling === word ? [] : [hasher.text(spelling)]),
  ]);
  return [...new Set(edges)];
}
