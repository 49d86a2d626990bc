/** Orders a change's rows, decides which start folded, and cuts them to size. */

import type { AttributeChange, Change } from "@/lib/core/diff/model";
import { PathSet } from "@/lib/core/diff/path-set";
import { groupBy } from "@/lib/core/lists/group-by";
import { childOf, entriesOf, isMap, isUnknown, mapOf, type Path, type Shown } from "@/lib/core/terraform/value";
import { type Budget, clipText, clipValue } from "./clip";
import { codeOf } from "./code";
import { type Item, memoise, severities } from "./items";
import { textParts } from "./lines";
import type { ChangeDetail, Row, RowRun, Severity, Unchanged } from "./model";
import { kindOf } from "./row-layout";
import { oneLine, startsWithPath } from "./text";

const CHARACTERS_PER_VALUE = 8000;
const CHARACTERS_PER_ANSWER = 24_000;
const LONGEST_LABEL = 400;
const FIRST_ROWS = 30;
const FIRST_ROWS_OF_CREATION = 16;
/** What is destroyed matters more than each attribute it had. */
const FIRST_ROWS_OF_REMOVAL = 6;
/** So few are shown rather than offered. */
const SPARE_ROWS = 3;
const MORE_ROWS = 100;
const PREVIEW_LABELS = 8;
const PREVIEW_ROWS = 3;
const MOST_LINKED_ROWS = 20;

interface Arranged {
  rows: AttributeChange[];
  runs: Pick<RowRun, "kind" | "from" | "to">[];
}

/** Whether a row holds the value at `path`, or lies inside it. */
function touches(row: AttributeChange, path: Path): boolean {
  return path.length > 0 && (startsWithPath(row.path, path) || startsWithPath(path, row.path));
}

/** Where the findings of each severity point, the gravest first. */
const flaggedPaths = memoise((item: Item) =>
  severities.flatMap((severity) => {
    const paths = item.findings.flatMap((found) =>
      found.severity === severity && found.path?.length ? [found.path] : [],
    );
    return paths.length > 0 ? { severity, paths: new PathSet(paths) } : [];
  }),
);

function severityOf(item: Item, row: AttributeChange): Severity | undefined {
  return flaggedPaths(item).find(({ paths }) => paths.overlaps(row.path))?.severity;
}

function runOf(item: Item, row: AttributeChange): RowRun["kind"] {
  if (row.forcesReplacement || severityOf(item, row)) return "main";
  if (row.noise) return "noise";
  const makesObject = item.change.action === "replace" || item.change.action === "create" || item.mark === "read";
  return makesObject && isUnknown(row.after) ? "computed" : "main";
}

function firstRowCount({ action }: Change): number {
  if (action === "create" || action === "read") return FIRST_ROWS_OF_CREATION;
  return action === "delete" || action === "forget" ? FIRST_ROWS_OF_REMOVAL : FIRST_ROWS;
}

/** Among neighbouring plain items of one list, what goes is read before what comes, as in a diff of text. */
function removalsFirst(rows: readonly AttributeChange[]): AttributeChange[] {
  let list: string | undefined;
  let run = 0;
  const ranked = rows.map((row) => {
    const isItem =
      row.op !== "change" && typeof row.path.at(-1) === "number" && typeof (row.before ?? row.after) !== "object";
    const own = isItem ? JSON.stringify(row.path.slice(0, -1)) : undefined;
    if (own === undefined || own !== list) run++;
    list = own;
    return { row, rank: 2 * run + Number(row.op === "add") };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ row }) => row);
}

export const arrange = memoise((item: Item): Arranged => {
  const attributes = removalsFirst(item.change.attributes);
  // A row with a finding keeps its place, unless it might be cut off there.
  const isLong = attributes.length > firstRowCount(item.change);
  const leads = (row: AttributeChange): number =>
    row.forcesReplacement ? 2 : Number(isLong && !!severityOf(item, row));
  const placed = groupBy(attributes, (row) => `${runOf(item, row)} ${leads(row)}`);
  const rows: AttributeChange[] = [];
  const runs: Arranged["runs"] = [];
  for (const kind of ["main", "computed", "noise"] as const) {
    const from = rows.length;
    for (const lead of [2, 1, 0]) for (const row of placed.get(`${kind} ${lead}`) ?? []) rows.push(row);
    if (rows.length > from) runs.push({ kind, from, to: rows.length });
  }
  return { rows, runs };
});

function shapeRow(item: Item, source: AttributeChange, index: number): Row {
  const { lines, before, after, ...rest } = source;
  const row: Row = { ...rest, index, label: clipText(rest.label, LONGEST_LABEL), severity: severityOf(item, source) };
  const budget: Budget = { characters: 0, clipped: false };
  // Where there are lines, they are what is drawn, and the values only say what is masked.
  const side = (value: Shown): Shown =>
    lines
      ? clipValue(value, { characters: 0, clipped: false })
      : clipValue(value, Object.assign(budget, { characters: CHARACTERS_PER_VALUE }));
  if (before !== undefined) row.before = side(before);
  if (after !== undefined) row.after = side(after);
  if (lines) row.text = textParts(lines, budget);
  if (budget.clipped) row.clipped = true;
  return row;
}

/** Rows `from` up to `to`, or as many of the first as make one answer. */
export function rowsBetween(item: Item, from: number, to: number): Row[] {
  const shaped: Row[] = [];
  let room = CHARACTERS_PER_ANSWER;
  for (const source of arrange(item).rows.slice(from, Math.min(to, from + MORE_ROWS))) {
    if (room <= 0) break;
    const row = shapeRow(item, source, from + shaped.length);
    room -= JSON.stringify(row).length;
    shaped.push(row);
  }
  return shaped;
}

/** The rows at exactly this path or, failing that, around or inside it. */
export function rowsAt(item: Item, path: Path): Row[] {
  const near = [...arrange(item).rows.entries()].filter(([, row]) => touches(row, path));
  const exact = near.filter(([, row]) => row.path.length === path.length);
  return (exact.length > 0 ? exact : near).slice(0, MOST_LINKED_ROWS).map(([index, row]) => shapeRow(item, row, index));
}

function isWhole({ action, before, after }: Change): boolean {
  return action !== "forget" && (before === null) !== (after === null);
}

/** The object without the attributes that changed as a whole. */
export function unchangedOf(change: Change): Unchanged {
  const object = change.after ?? change.before;
  const attributes = isWhole(change) ? change.attributes.filter((row) => !row.noise) : change.attributes;
  const wholly = new Set(attributes.filter((row) => row.path.length === 1).map((row) => row.path[0]));
  const touched = new Set(attributes.map((row) => row.path[0]));
  const kept = isMap(object) ? entriesOf(object).filter(([name]) => !wholly.has(name)) : [];
  return { value: mapOf(kept), partlyChanged: kept.map(([name]) => name).filter((name) => touched.has(name)) };
}

/** The first rows of an edit in a few words, for the line of a folded group. */
export function previewOf(item: Item): string {
  const { action } = item.change;
  if (action !== "update" && action !== "replace") return "";
  const brief = (value: Shown | undefined): string =>
    value === undefined ? "(absent)" : clipText(oneLine(value) ?? kindOf(value), 40);
  const { rows, runs } = arrange(item);
  const main = runs[0]?.kind === "main" ? rows.slice(0, runs[0].to) : [];
  const shown = main
    .slice(0, PREVIEW_ROWS)
    .map((row) => `${clipText(row.label, 60)}: ${brief(row.before)} → ${brief(row.after)}`);
  return [...shown, ...(main.length > PREVIEW_ROWS ? [`and ${main.length - PREVIEW_ROWS} more`] : [])].join("  ·  ");
}

function captionOf({ before, after }: Change): string | undefined {
  const candidates = ["name", "bucket", "id"].flatMap((name) =>
    [before, after].map((object) => (isMap(object) ? childOf(object, name) : undefined)),
  );
  const found = candidates.find((value) => typeof value === "string" && value !== "");
  return typeof found === "string" ? clipText(found, 80) : undefined;
}

export function detailOf(item: Item): ChangeDetail {
  const { attributes: _attributes, before, after, importing, ...head } = item.change;
  const { rows, runs } = arrange(item);
  const first = firstRowCount(item.change);
  const { value, partlyChanged } = unchangedOf(item.change);
  const kept = Object.keys(value ?? {}).length;
  return {
    ...head,
    ...(importing !== undefined && { importing: clipValue(importing, { characters: 500, clipped: false }) }),
    kind: "change",
    section: item.section,
    mark: item.mark,
    severity: item.findings[0]?.severity,
    caption: captionOf(item.change),
    unchanged: kept > 0 ? kept - partlyChanged.length : null,
    isWhole: isWhole(item.change),
    hasObject: before !== null || after !== null,
    code: codeOf(item.trace, item.change, "instance"),
    runs: runs.map((run) => {
      const { kind, from, to } = run;
      if (kind === "main")
        return { ...run, rows: rowsBetween(item, from, to <= first + SPARE_ROWS ? to : first), preview: [] };
      const labels = rows.slice(from, Math.min(to, from + PREVIEW_LABELS)).map((row) => clipText(row.label, 60));
      return { ...run, rows: [], preview: labels };
    }),
  };
}
