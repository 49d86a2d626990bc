import type { AttributeChange } from "@/lib/core/diff/model";
import type { PlanResult } from "@/lib/review/plans/model";

/** What History says of each state version. Pure, so that pages can use it. */
export const reviewOutcomes = [
  "as-approved",
  "partly",
  "differs",
  "unverified",
  "apply-failed",
  "unreviewed",
  "unchanged",
  "rollback",
  "import",
  "before-statehouse",
] as const;

export type ReviewOutcome = (typeof reviewOutcomes)[number];

export const outcomeLabels: Record<ReviewOutcome, string> = {
  "as-approved": "Applied as approved",
  partly: "Partly applied",
  differs: "Differs from the plan",
  unverified: "Applied, not verified",
  "apply-failed": "Apply failed",
  unreviewed: "Unreviewed",
  unchanged: "Nothing changed",
  rollback: "Rollback",
  import: "Import",
  "before-statehouse": "Before Statehouse",
};

/** A state can hold all of a plan and its apply still fail, since a provisioner leaves no trace while it runs. */
export function onceFailed(outcome: ReviewOutcome): ReviewOutcome {
  return outcome === "as-approved" || outcome === "unverified" ? "apply-failed" : outcome;
}

export function planResultOf(outcome: ReviewOutcome): PlanResult | null {
  return outcome === "as-approved" || outcome === "differs" || outcome === "unverified" ? outcome : null;
}

/** Holds no values: those are read from the masked plan and state on demand, so that later masking reaches them. */
export interface Difference {
  /** An object's key, or `output.NAME`. */
  address: string;
  /**
   * `not-applied` is still as it was, `unplanned` changed though the plan leaves it alone, and `other-value` ended
   * otherwise than planned. `rewritten` did so only in ways that providers do, and does not count as a difference.
   * Nor does `filled-in`, a new object's value that the plan left unset. Another configuration could have set it too.
   */
  kind: "not-applied" | "unplanned" | "other-value" | "filled-in" | "rewritten";
}

export interface ExplainedDifference extends Difference {
  sentence: string;
  /** `before` is what the plan leads one to expect, `after` what the state holds. */
  rows: Pick<AttributeChange, "label" | "before" | "after">[];
}
