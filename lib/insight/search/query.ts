/** The search language. */

import { foldCase, GAP } from "@/lib/insight/estate/readable";
import { ServiceError } from "@/lib/platform/process/errors";

const filterNames = ["app", "workspace", "type", "module", "provider", "is"] as const;
export type FilterName = (typeof filterNames)[number];

const traits = ["managed", "data", "tainted", "deposed", "shared"] as const;
export type Trait = (typeof traits)[number];

/** All of its text is case-folded. */
export interface Term {
  text: string;
  /** For `path=value`. Such a term also matches as plain text, since scripts hold lines like `WORKERS=4`. */
  attribute?: { path: string; value: string };
}

export interface Query {
  /** Every one must match. */
  terms: Term[];
  /** Of the values given for one name, any may match. Each is case-folded, unless it starts with `=`. */
  filters: Map<FilterName, string[]>;
}

const MAX_PARTS = 20;
const PARTS = /(?:"(?:[^"\\]|\\.)*"|\S)+/gs;
const FILTER = /^([a-z]+):(.*)$/s;
const ASSIGNMENT = /^([a-z_][^="]*)=(.*)$/s;

/** Quotes count only around a whole value, so an address such as `this["a"]` can be pasted as it is. */
function unquote(text: string): string {
  return /^"(?:[^"\\]|\\.)*"$/s.test(text) ? text.slice(1, -1).replace(/\\(["\\])/g, "$1") : text;
}

export function parseQuery(text: string): Query {
  const parts = text.replaceAll(GAP, " ").match(PARTS) ?? [];
  if (parts.length > MAX_PARTS)
    throw new ServiceError("invalid", `A search can have ${MAX_PARTS} words and filters. Put a phrase in quotes.`);
  const query: Query = { terms: [], filters: new Map() };
  for (const typed of parts) {
    const part = foldCase(typed);
    const [, prefix, folded = ""] = FILTER.exec(part) ?? [];
    const asTyped = unquote(typed.slice(typed.indexOf(":") + 1));
    const given = asTyped.startsWith("=") ? asTyped : unquote(folded);
    const name = filterNames.find((candidate) => candidate === prefix);
    const [, path, value = ""] = ASSIGNMENT.exec(part) ?? [];
    if (name === "is" && folded && !traits.some((trait) => trait === given))
      throw new ServiceError("invalid", `is: takes one of ${traits.join(", ")}.`);
    if (name && folded) query.filters.set(name, [...(query.filters.get(name) ?? []), given]);
    else if (path) query.terms.push({ text: part, attribute: { path, value: unquote(value) } });
    else if (!name && unquote(part)) query.terms.push({ text: unquote(part) });
  }
  return query;
}

/** The terms that rank a result. Every result of `path=value` has that whole value. */
export function rankedWords(terms: readonly Term[]): string[] {
  return terms.filter(({ attribute }) => !attribute).map(({ text }) => text);
}
