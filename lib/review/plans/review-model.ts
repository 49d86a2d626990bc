/** What reviews show. Pure, so that the browser may import it. */

import type * as z from "zod";
import type { Section } from "@/lib/core/diff-view/model";
import type { Path } from "@/lib/core/terraform/value";
import type {
  commentSchema,
  costApprovalSchema,
  needSchema,
  redactionSchema,
  requiredApproverSchema,
  reviewerSchema,
  ruleSchema,
  standingSchema,
  timelineEntrySchema,
  verdictSchema,
} from "./review-json";

export const verdicts = ["approve", "request-changes"] as const;
export type Verdict = (typeof verdicts)[number];

/** What can keep a plan that is in review from being approved. */
export const lacks = [
  "changes",
  "errored",
  "failed-check",
  "missing-check",
  "unvouched",
  "approval",
  "threads",
] as const;
export type Lack = (typeof lacks)[number];

/** It stands among the names of findings' rules. */
export const ANY_HIGH_FINDING = "any-high";

export type RequiredApprover = z.infer<typeof requiredApproverSchema>;
export type CostApproval = z.infer<typeof costApprovalSchema>;
export type Need = z.infer<typeof needSchema>;
export type Rule = Omit<z.infer<typeof ruleSchema>, "id" | "pattern">;

export const defaultRule: Rule = {
  approvals: 1,
  highFindingApprovals: 1,
  approvers: [],
  requiredChecks: [],
  costApprovals: [],
  resolveThreads: false,
  requireGate: false,
  secondOperator: false,
  vouchedAuthor: false,
};

export type Reviewer = z.infer<typeof reviewerSchema>;
export type StandingVerdict = z.infer<typeof verdictSchema>;
export type Redaction = z.infer<typeof redactionSchema>;
export type TimelineEntry = z.infer<typeof timelineEntrySchema>;
export type Standing = z.infer<typeof standingSchema>;

/** What a thread is about, as it was when the thread began. */
export interface Anchor {
  /** The change's key: its address, with the deposed key if it has one. */
  address: string;
  /** Where the object was in the state, if the plan moved it. */
  previousAddress?: string;
  /** The object was not in the state yet. */
  isNew?: boolean;
  path?: Path;
  /** The row's label, which names list items and so outlasts their positions. */
  label?: string;
}

/** Where a change that several apps make is in one of them. */
export interface AppSpot {
  appId: string;
  section: Section;
  /** The change's key. */
  address: string;
}

/** Where a thread belongs in one revision. */
export interface Placement {
  /** Absent if the revision has no change to its resource. */
  key?: string;
  /** Absent if the thread is on the whole resource, or its row is gone. */
  path?: Path;
  outdated: boolean;
}

/** A comment as the API lists it, with its thread's facts. */
export type ListedComment = z.infer<typeof commentSchema>;
export type ShownComment = Omit<ListedComment, "address" | "path" | "resolved" | "outdated">;
export type EarlierBody = ShownComment["earlier"][number];

/** One on a change set has no revision. */
export type AnyComment = Omit<ShownComment, "revision"> & { revision?: number };

export interface ThreadCount {
  threads: number;
  /** Those of them that are unresolved. */
  open: number;
}

export function totalOf(counts: readonly ThreadCount[]): ThreadCount {
  const sum = (of: keyof ThreadCount): number => counts.reduce((total, count) => total + count[of], 0);
  return { threads: sum("threads"), open: sum("open") };
}

/** A thread as far as a page has it. */
export interface ShownThread<Comment = AnyComment> {
  id: string;
  /** A name. Null while the thread is open. */
  resolvedBy: string | null;
  /** How many comments it has. */
  total: number;
  /** The first, which has position 1, and some or all of the others. */
  comments: (Comment & { position: number })[];
}

export interface Thread extends Placement, ShownThread<ShownComment> {
  anchor: Anchor | null;
}
