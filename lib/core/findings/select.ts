/** The small language that rules are written in: patterns for resource types and for attribute paths. */

import { parseMaskedJson } from "@/lib/core/diff/embedded";
import type { Change } from "@/lib/core/diff/model";
import { childOf, isList, isMap, isPartial, type Path, type Shown } from "@/lib/core/terraform/value";
import { globMatches } from "@/lib/core/text/glob";
import type { Finding } from "./model";

export interface Selected {
  path: Path;
  value: Shown;
}

/** Looks up the rules for a resource type. `types` is a list of patterns, separated by spaces. */
export function byType<Rule extends { types: string }>(rules: readonly Rule[]): (type: string) => Rule[] {
  const known = new Map<string, Rule[]>();
  return (type) => {
    if (known.size > 5000) known.clear();
    const found =
      known.get(type) ?? rules.filter(({ types }) => types.split(/\s+/).some((glob) => globMatches(glob, type)));
    known.set(type, found);
    return found;
  };
}

/** The values at a dotted path. It enters JSON strings, and every list, as even single blocks are stored as lists. */
export function select(root: Shown | undefined, dotted: string, path: Path = []): Selected[] {
  if (root === undefined) return [];
  if (isList(root)) return root.flatMap((item, index) => select(item, dotted, [...path, index]));
  if (dotted === "") return [{ path, value: root }];
  const text = isPartial(root) ? root.text : root;
  // The text is already masked, so what it parses to can be shown.
  if (typeof text === "string") return select(parseMaskedJson(text) as Shown | undefined, dotted, path);
  if (!isMap(root)) return [];
  const dot = dotted.indexOf(".");
  const step = dot < 0 ? dotted : dotted.slice(0, dot);
  const child = childOf(root, step);
  return child === undefined ? [] : select(child, dotted.slice(step.length + 1), [...path, step]);
}

/** The strings, numbers and booleans at any of several dotted paths, as text. */
export function texts(root: Shown | undefined, paths: string): string[] {
  const found: string[] = [];
  for (const dotted of paths.split(" ")) {
    for (const { value } of select(root, dotted))
      if (typeof value !== "object" && value !== "") found.push(String(value));
  }
  return found;
}

export type Detail = Omit<Finding, "address" | "deposed">;

export function findingOn({ address, deposed }: Change, { rule, severity, ...rest }: Detail): Finding {
  return { rule, severity, address, ...(deposed && { deposed }), ...rest };
}
