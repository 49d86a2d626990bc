/** Decides whether an instance matches, and where. */

import { pathLabel } from "@/lib/core/diff/cursor";
import type { Instance } from "@/lib/core/terraform/model";
import { HIDDEN_TEXT, type Path } from "@/lib/core/terraform/value";
import { globMatches } from "@/lib/core/text/glob";
import { foldCase, GAP, type Leaf, leavesOf, readableName, tagName } from "@/lib/insight/estate/readable";
import type { Match } from "./match-schema";
import type { Term } from "./query";

export interface Matched {
  matches: Match[];
  /** A term is its own id, ARN or address, where other results only mention it. */
  exact: boolean;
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

function matchLeaf(leaf: Leaf, folded: string, { text, attribute }: Term): Match[] {
  if (attribute && globMatches(attribute.value || "*", folded) && isAt(leaf.path, attribute.path))
    return [excerpt(leaf, 0, leaf.text.length)];
  const start = folded.indexOf(text);
  if (start >= 0) return [excerpt(leaf, start, text.length)];
  return foldCase(tagName(leaf.path) ?? "").includes(text) ? [excerpt(leaf, 0, 0)] : [];
}

function isOwnName({ path, before, after }: Match): boolean {
  return path.length === 1 && (path[0] === "id" || path[0] === "arn") && before + after === "";
}

export function matchInstance(
  instance: Pick<Instance, "address" | "attributes">,
  terms: readonly Term[],
): Matched | undefined {
  const address = foldCase(readableName(instance.address));
  const leaves = terms.length > 0 ? leavesOf(instance.attributes) : [];
  const folded = leaves.map(({ text }) => foldCase(text));
  const byTerm = terms.map((term) =>
    leaves
      .flatMap((leaf, index) => matchLeaf(leaf, folded[index] ?? "", term))
      .sort((a, b) => Number(isOwnName(b)) - Number(isOwnName(a))),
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
    exact: ordered.some(isOwnName) || terms.some(({ text }) => text === address),
  };
}
