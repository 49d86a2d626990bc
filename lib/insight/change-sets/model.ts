/** The changes of a set's plans, each shown once. Pure, so that the browser may import it. */
import type { Notice } from "@/lib/core/diff/model";
import type { Mark, Section, Severity } from "@/lib/core/diff-view/model";

/** How many folded changes are drawn before the reader asks for more. */
export const CHANGES_AT_FIRST = 20;

/** One app's part in a folded change. */
export interface Share {
  planId: string;
  /** Of the first of its resources that change in this way. */
  key: string;
  count: number;
}

/** Something that was allowed for, and what it is in each app. */
export interface Variation {
  label: string;
  values: { text: string; planId: string }[];
  /** Before `values` was cut short. */
  total: number;
}

export interface FoldedChange {
  id: string;
  section: Section;
  mark: Mark;
  severity?: Severity;
  /** "prod/data replaces aws_dynamodb_table.orders". */
  sentence: string;
  /** In order of apply. */
  shares: Share[];
  /** At most half as many apps make it as make the commonest change. */
  odd: boolean;
  variations: Variation[];
  /** The labels of those that `variations` has no room for. */
  otherVariations: string[];
  /** It holds masked values, which are never compared between apps. */
  hasSecrets: boolean;
}

export interface SharedFinding {
  message: string;
  /** Of the change. */
  key: string;
  planIds: string[];
}

export interface SharedNotice extends Notice {
  planIds: string[];
}

export interface Folding {
  /** "8 apps add the tag team; prod/data also replaces aws_dynamodb_table.orders." */
  summary: string;
  /** The odd ones out first. */
  changes: FoldedChange[];
  /** Those that `changes` has no room for. */
  unlisted: { count: number; planIds: string[] };
  notices: SharedNotice[];
}
