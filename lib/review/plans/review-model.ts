/** What reviews show. Pure, so that the browser may import it. */

import type { Path } from "@/lib/core/terraform/value";
import type { PlanStatus } from "./model";

export const verdicts = ["approve", "request-changes"] as const;
export type Verdict = (typeof verdicts)[number];

export interface Rule {
  approvals: number;
  /** Needed instead when the plan has a high finding. */
  highFindingApprovals: number;
  resolveThreads: boolean;
  /** The HTTP backend refuses an apply that does not come through `plan apply`. */
  requireGate: boolean;
  /** A rollback needs a second operator's confirmation. */
  secondOperator: boolean;
}

export const defaultRule: Rule = {
  approvals: 1,
  highFindingApprovals: 1,
  resolveThreads: false,
  requireGate: false,
  secondOperator: false,
};

export interface Reviewer {
  id: string;
  email: string;
  name: string;
}

/** A person's newest verdict. */
export interface StandingVerdict extends Reviewer {
  verdict: Verdict;
  revision: number;
  at: string;
  /** Why it does not count. Null if it does. */
  lapsed: string | null;
}

export interface Standing {
  status: PlanStatus;
  /** Whose approvals count. Once an apply has begun, whose approvals it used. */
  approvers: Reviewer[];
  approvalsNeeded: number;
  /** Sentences that say why it is not approved. Empty when it is. */
  reasons: string[];
  verdicts: StandingVerdict[];
  unresolvedThreads: number;
}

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

export interface EarlierBody {
  body: string;
  replacedAt: string;
}

/** Where a thread belongs in one revision. */
export interface Placement {
  /** Absent if the revision has no change to its resource. */
  key?: string;
  /** Absent if the thread is on the whole resource, or its row is gone. */
  path?: Path;
  outdated: boolean;
}

export interface ShownComment {
  id: string;
  threadId: string;
  revision: number;
  body: string;
  author: Reviewer;
  createdAt: string;
  /** What it said before each edit, oldest first. */
  earlier: EarlierBody[];
}

export interface Thread extends Placement {
  id: string;
  anchor: Anchor | null;
  /** A name. Null while the thread is open. */
  resolvedBy: string | null;
  comments: ShownComment[];
}
