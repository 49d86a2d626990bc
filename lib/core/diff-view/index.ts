/** The server's side of the diff screen. Both functions remember their work for as long as the diff object lives. */

import type { Diff } from "@/lib/core/diff/model";
import { isFailing } from "@/lib/core/diff/state-notices";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { coverageInWords } from "@/lib/core/findings/unjudged-words";
import type { Check } from "@/lib/core/terraform/model";
import { mapOf } from "@/lib/core/terraform/value";
import { facetsOf, filterSlots, tally } from "./filter";
import { findingsFrom } from "./findings";
import { catalogueOf, type Item, planOf, severities } from "./items";
import { causeGroupsOf } from "./knock-ons";
import { textParts } from "./lines";
import { listingOf, memberKeys, outlineOf, pageOf, pinnedChanges } from "./listing";
import type { DiffAnswer, DiffOpening, Pin, Slice } from "./model";
import { readFilter, readPath, readSection, readTarget } from "./query";
import { arrange, detailOf, rowsBetween, unchangedOf } from "./rows";
import { trailOf } from "./trail";

export type { DiffOpening } from "./model";
export { diffLink } from "./query";

const CHECKS_PER_ANSWER = 20;

function checksFrom(diff: Diff, from: number): Slice<Check> {
  const failing = planOf(diff)?.checks.filter(isFailing) ?? [];
  return { items: failing.slice(from, from + CHECKS_PER_ANSWER), total: failing.length };
}

/** The first payload of `<DiffView>`. `params` is the page's own query. */
export function openDiff(diff: Diff | AssessedDiff, params: URLSearchParams): DiffOpening {
  const catalogue = catalogueOf(diff);
  return {
    isPlan: planOf(diff) !== undefined,
    counts: diff.counts,
    changeCount: diff.changes.length,
    notices: diff.notices,
    findings: findingsFrom(catalogue, 0),
    coverage: "findings" in diff ? coverageInWords(diff) : "",
    severities: tally(
      catalogue.findings.map((finding) => finding.severity),
      severities,
    ),
    failingChecks: checksFrom(diff, 0),
    causes: causeGroupsOf(catalogue),
    outputCount: diff.outputs.length,
    variableCount: planOf(diff)?.variables.length ?? 0,
    facets: facetsOf(diff),
    listing: listingOf(catalogue, readFilter(params), readTarget(params)),
  };
}

function wholeNumber(params: URLSearchParams, name: string): number {
  return Math.max(0, Number.parseInt(params.get(name) ?? "", 10) || 0);
}

/** Each `pin` is a path that starts with its change's key. */
function readPins(params: URLSearchParams): Pin[] {
  return params.getAll("pin").flatMap((text) => {
    const [key, ...path] = readPath(text) ?? [];
    return typeof key === "string" ? [{ key, path }] : [];
  });
}

function answerAboutChange(item: Item, params: URLSearchParams): DiffAnswer {
  const from = wholeNumber(params, "start");
  const to = wholeNumber(params, "end");
  const row = arrange(item).rows[wholeNumber(params, "row")];
  switch (params.get("ask")) {
    case "change":
      return detailOf(item);
    case "rows":
      return rowsBetween(item, from, to);
    case "lines":
      return row?.lines ? textParts(row.lines, { characters: 0, clipped: false }, from, to) : null;
    case "row-values":
      return row ? { before: row.before, after: row.after } : null;
    case "object":
      return { before: item.change.before, after: item.change.after };
    case "unchanged":
      return unchangedOf(item.change);
    default:
      return null;
  }
}

/**
 * Answers a request that `<DiffView>` makes to its `source`, as plain JSON. It reads none of `from`, `to` and
 * `revision`, which are left for choosing the diff. A question about something that is not there gives null.
 */
export function answerDiffQuery(diff: Diff | AssessedDiff, params: URLSearchParams): DiffAnswer {
  const catalogue = catalogueOf(diff);
  const filter = readFilter(params);
  switch (params.get("ask") ?? "listing") {
    case "listing":
      return listingOf(catalogue, filter, readTarget(params));
    case "entries":
      return pageOf(filterSlots(catalogue, filter), params.get("list") ?? "changes", wholeNumber(params, "page"))
        .entries;
    case "members":
      return memberKeys(filterSlots(catalogue, filter), params.get("list") ?? "");
    case "outline":
      return outlineOf(filterSlots(catalogue, filter), wholeNumber(params, "page"));
    case "pins":
      return pinnedChanges(catalogue, filter, readPins(params));
    case "findings":
      return findingsFrom(catalogue, wholeNumber(params, "start")).items;
    case "checks":
      return checksFrom(diff, wholeNumber(params, "start")).items;
    case "variables":
      return mapOf((planOf(diff)?.variables ?? []).map(({ name, value }) => [name, value]));
    default: {
      const item = catalogue.items[readSection(params.get("section")) ?? "changes"].get(params.get("resource") ?? "");
      if (item && params.get("ask") === "why") return trailOf(catalogue, item, params.get("about") ?? "");
      return item ? answerAboutChange(item, params) : null;
    }
  }
}
