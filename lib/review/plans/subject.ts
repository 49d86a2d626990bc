/** What can be said of a plan before its verdicts are read. */

import type { App } from "@/lib/state/apps/tables";
import { UPSTREAM_CHANGED } from "./outdated";
import type { StaleWrite } from "./stale-write";
import type { PlanRow, Revision } from "./tables";

export interface Subject {
  plan: PlanRow;
  app: App;
  /** The latest. */
  revision: Revision;
  /** Those of the plan's authors who count as one only because their token submitted it. */
  presumedAuthors: string[];
  /** The forge vouches for the latest revision's author. */
  authorVouched: boolean;
  staleWrite: StaleWrite | null;
}

export function isAuthor(plan: Pick<PlanRow, "authors">, person: { id: string; email: string }): boolean {
  return plan.authors.includes(person.id) || plan.authors.includes(person.email.toLowerCase());
}

/** Why the state, or what it read from another, is no longer what the revision was planned against. */
export function staleness({ plan, app, revision }: Pick<Subject, "plan" | "app" | "revision">): string | undefined {
  if (revision.base === "mismatch")
    return "The plan file was made against a state that was not the app's latest. Plan again.";
  // An external app has no head, so an apply marks the plans that it overtakes.
  if (revision.baseVersionId !== app.headId || plan.outdatedBy?.app.id === app.id)
    return "The state has changed since this was planned. Plan again.";
  return plan.outdatedBy ? UPSTREAM_CHANGED : undefined;
}

const FINISHED = {
  closed: "The plan is closed.",
  applying: "The plan is being applied.",
  applied: "The plan has been applied, and an approval is used once.",
  failed: "The apply failed and used up the approval. Plan again, and have the new revision reviewed.",
};

/** Why a plan takes no verdict and cannot be applied, if that is so. */
export function finishedState(plan: PlanRow): { status: keyof typeof FINISHED; reason: string } | undefined {
  const status = plan.closedAt ? "closed" : plan.applyState;
  return status ? { status, reason: FINISHED[status] } : undefined;
}
