/** Decides whether an instance matches, and where. */

import { pathLabel } from "@/lib/core/diff/cursor";
import { HIDDEN_TEXT, type Path } from "@/lib/core/terraform/value";
import { globMatches } from "@/lib/core/text/glob";
import { foldCase, GAP, type Leaf, leavesOf, readableName, tagName } from "@/lib/insight/estate/readable";
import { ipAddressesIn, ownNames, type Searchable } from "@/lib/insight/estate/whole-values";
import type { Match, Rank } from "./match-schema";
import { rankedWords, type Term } from "./query";

export interface Matched {
  matches: Match[];
  rank: Rank;
}

const CONTEXT = 48;
const LONGEST_MATCH = 200;
const MATCHES_SHOWN = 3;

function excerpt({ path, text }: Leaf, start: number, length: number): Match {
  const show = (from: number, to: number): string =>
    text.slice(Math.max(0, from), to).replaceAll(GAP, HIDDEN_TEXT).replace(/\s+/g, " ");
  const end = start + Math.min(length, LONGEST_MATCH);
  return {
    path: [...path],
    label: pathLabel(path),
    before: (start > CONTEXT ? "…" : "") + show(start - CONTEXT, start),
    match: show(start, end),
    after: show(end, end + CONTEXT) + (text.length > end + CONTEXT ? "…" : ""),
  };
}

/** List positions may be left out, and `tags` stands for the provider's default tags too. */
function isAt(path: Path, wanted: string): boolean {
  const names = path.filter((step) => typeof step === "string");
  const spellings = [names.join("."), path.join("."), pathLabel(path)].map((name) => foldCase(readableName(name)));
  return spellings.some((name) => name === wanted || name.replace(/^tags_all\b/, "tags") === wanted);
}

function placeOfIp(folded: string, word: string): number | undefined {
  return folded.includes(word) ? ipAddressesIn(folded).find(([address]) => address === word)?.index : undefined;
}

function matchLeaf(leaf: Leaf, folded: string, { text, attribute }: Term): Match[] {
  if (attribute && globMatches(attribute.value || "*", folded) && isAt(leaf.path, attribute.path))
    return [excerpt(leaf, 0, leaf.text.length)];
  const start = folded.indexOf(text);
  if (start >= 0) return [excerpt(leaf, placeOfIp(folded, text) ?? start, text.length)];
  return foldCase(tagName(leaf.path) ?? "").includes(text) ? [excerpt(leaf, 0, 0)] : [];
}

/** An id before another whole value, that before a whole word, and that before a part of one. */
function closeness({ path, before, match, after }: Match): number {
  if (match === "") return 0;
  if (before + after === "") return path.length === 1 && (path[0] === "id" || path[0] === "arn") ? 3 : 2;
  return /\w$/.test(before) || /^\w/.test(after) ? 0 : 1;
}

function rankOf(instance: Searchable, values: string[], words: string[]): Rank {
  if (ownNames(instance).some((name) => words.includes(name))) return "own";
  const whole = words.filter((word) => values.includes(word));
  if (whole.length > 0) return whole.length === words.length ? "whole" : "some-whole";
  return words.some((word) => values.some((value) => placeOfIp(value, word) !== undefined)) ? "some-whole" : "part";
}

export function matchInstance(instance: Searchable, terms: readonly Term[]): Matched | undefined {
  const address = foldCase(readableName(instance.address));
  const leaves = terms.length > 0 ? leavesOf(instance.attributes) : [];
  const folded = leaves.map(({ text }) => foldCase(text));
  const byTerm = terms.map((term) =>
    leaves
      .flatMap((leaf, index) => matchLeaf(leaf, folded[index] ?? "", term))
      .sort((a, b) => closeness(b) - closeness(a)),
  );
  if (terms.some(({ text }, index) => byTerm[index]?.length === 0 && !address.includes(text))) return undefined;
  // Each term's best match comes before any term's second.
  const ordered = [...byTerm.flatMap((found) => found.slice(0, 1)), ...byTerm.flatMap((found) => found.slice(1, 9))];
  const distinct = new Map<string, Match>();
  for (const match of ordered) {
    const name = match.label.replace("tags_all", "tags");
    if (!distinct.has(name)) distinct.set(name, match);
  }
  return {
    matches: [...distinct.values()].slice(0, MATCHES_SHOWN),
    rank: rankOf(instance, folded, rankedWords(terms)),
  };
}
