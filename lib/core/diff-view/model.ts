/**
 * What the diff screen is sent. A diff is cut into lists of entries, a list into pages, and a change into rows, so
 * that no answer grows with the size of the diff.
 */

import type { Action, AttributeChange, Cause, Change, Counts, Notice, TextLine } from "@/lib/core/diff/model";
import type { Finding } from "@/lib/core/findings/model";
import type { Check } from "@/lib/core/terraform/model";
import type { Path, Shown, ShownMap } from "@/lib/core/terraform/value";
import type { Code } from "./code";
import type { CauseGroup } from "./knock-ons";
import type { Trail } from "./trail";

export const ENTRIES_PER_PAGE = 5;
export const OUTLINE_PER_PAGE = 40;

/** In display order. `drift` bears on the plan and `other-drift` does not. */
export const sections = [
  "changes",
  "outputs",
  "variable-changes",
  "invocation-changes",
  "invocations",
  "deferred",
  "drift",
  "other-drift",
] as const;
export type Section = (typeof sections)[number];

/** Sections that are one bare list of rows, each path starting with a name. */
export function isBareSection(section: Section): boolean {
  return section === "outputs" || section === "variable-changes" || section === "invocation-changes";
}

export type Severity = Finding["severity"];

/** An action, with a replacement's order and a plan's invocations told apart. */
export type Mark = Action | "create-then-delete" | "create-then-forget" | "invoke";

export interface NumberedLine extends TextLine {
  oldNumber?: number;
  newNumber?: number;
}

/** Lines `from` up to `to` of a text diff, left out. */
export interface Gap {
  from: number;
  to: number;
  changed: number;
}

export type TextPart = NumberedLine | Gap;

export interface Row extends Omit<AttributeChange, "lines"> {
  /** Its place among the change's rows, as they are ordered for display. */
  index: number;
  text?: TextPart[];
  /** Part of a value was too long to send. */
  clipped?: true;
  severity?: Severity;
}

/** A run of a change's rows. All but `main` start folded. */
export interface RowRun {
  kind: "main" | "computed" | "noise";
  from: number;
  to: number;
  /** The first of them, unless the run is folded. */
  rows: Row[];
  /** The first labels of a folded run. */
  preview: string[];
}

export type ChangeHead = Omit<Change, "attributes" | "before" | "after">;

export interface ChangeDetail extends ChangeHead {
  kind: "change";
  section: Section;
  mark: Mark;
  severity?: Severity;
  /** The object's own name or id, which tells the reader which real thing this is. */
  caption?: string;
  runs: RowRun[];
  /** Top-level attributes without a row. Null when there is nothing more to show than the rows. */
  unchanged: number | null;
  /** The object is on one side only, so what `unchanged` counts is its empty and null attributes. */
  isWhole: boolean;
  hasObject: boolean;
  code?: Code;
}

export interface GroupSummary {
  kind: "group";
  /** Also names the list of its members. */
  key: string;
  title: string;
  /** What happens to the first member, where all change alike. */
  preview: string;
  /** Absent when the members' actions differ. */
  mark?: Mark;
  severity?: Severity;
  size: number;
  /** What holds for every member, with the first of them. */
  shared?: { key: string; section: Section; code?: Code; cause?: Cause };
  /** Members that pass the filter. */
  matching: number;
}

export type Entry = ChangeDetail | GroupSummary;

export interface OutlineItem {
  key: string;
  label: string;
  module: string;
  mark?: Mark;
  severity?: Severity;
  /** For a group. */
  size?: number;
}

export interface Page {
  /** A section, or a group's key. */
  list: string;
  page: number;
  entries: Entry[];
}

/** Where a linked or commented change is. */
export interface ChangeLocation {
  section: Section;
  key: string;
  position: number;
  group?: { key: string; position: number };
  /** The rows at the asked paths, wherever they are folded. */
  rows: Row[];
}

export interface Pin {
  key: string;
  path?: Path | null;
}

export interface PinnedChange extends ChangeLocation {
  /** Only for a member of a group, which is shown although the group is folded. */
  detail?: ChangeDetail;
}

/** The part of the screen that depends on the filter and the link. */
export interface Listing {
  /** `listingQuery` of the view that it answers. */
  query: string;
  /** `filterQuery` of the same view. */
  filter: string;
  sizes: Record<Section, number>;
  /** Changes that pass the filter, counting each member of a group. */
  matching: number;
  pages: Page[];
  outline: OutlineItem[];
  /** Absent when the view links to nothing. */
  target?: ChangeLocation | "missing" | "filtered-out";
}

export interface Facet<T extends string = string> {
  value: T;
  count: number;
}

export interface ShownFinding extends Finding {
  /** Before `dependents` was cut short. */
  dependentCount: number;
  /** How many more say the same about other resources, further down the list. */
  repeats: number;
}

export interface Slice<T> {
  items: T[];
  total: number;
}

export interface DiffOpening {
  isPlan: boolean;
  counts: Counts;
  changeCount: number;
  notices: Notice[];
  findings: Slice<ShownFinding>;
  /** What the rules could not judge, in words. Empty if there is nothing to say. */
  coverage: string;
  severities: Facet<Severity>[];
  failingChecks: Slice<Check>;
  causes: Slice<CauseGroup>;
  outputCount: number;
  variableCount: number;
  facets: { actions: Facet<Action>[]; modules: Facet[]; types: Facet[] };
  listing: Listing;
}

export interface Sides {
  before?: Shown;
  after?: Shown;
}

export interface Unchanged {
  value: Shown;
  /** Attributes that are in `value` although a part of them changed. */
  partlyChanged: string[];
}

/** All that the diff screen can ask its source for. Null for what is not there. */
export type DiffAnswer =
  | Listing
  | Entry[]
  | string[]
  | ChangeDetail
  | OutlineItem[]
  | PinnedChange[]
  | ShownFinding[]
  | Check[]
  | ShownMap
  | Row[]
  | TextPart[]
  | Partial<Sides>
  | Unchanged
  | Trail
  | null;
