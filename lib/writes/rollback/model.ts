/** The words of rollbacks. Pure, so that the browser may import it. */

export const rollbackStatuses = ["awaiting", "running", "done", "failed", "cancelled"] as const;
export type RollbackStatus = (typeof rollbackStatuses)[number];

/** Each needs an explicit confirmation, and is the name of that field in a request. */
export const risks = ["confirmUnreadableHead", "confirmDifferentLineage"] as const;
export type Risk = (typeof risks)[number];

export const riskWords: Record<Risk, { title: string; warning: string; consent: string }> = {
  confirmUnreadableHead: {
    title: "The current state cannot be read",
    warning: "Whatever was recorded only in the unreadable head is missing from the preview.",
    consent: "Replace the head that cannot be read",
  },
  confirmDifferentLineage: {
    title: "The current state has a different lineage",
    warning:
      "The head and this version are two unrelated states. If another app wrote here by mistake, correct its backend key first, or it will do so again. Its resources are listed as orphaned, with their import blocks commented out.",
    consent: "Replace a state of a different lineage",
  },
};

/** The `Operation` of our locks. */
export const LOCK_OPERATION = "rollback";

/** The page of one rollback: its request while it waits, and then its outcome. */
export function requestPath(rollback: { id: string; appId: string }): string {
  return `/apps/${rollback.appId}/rollback?request=${rollback.id}`;
}
