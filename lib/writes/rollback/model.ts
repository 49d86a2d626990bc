/** The words of rollbacks. Pure, so that the browser may import it. */
import { plural } from "@/lib/core/text/words";

export const rollbackStatuses = ["awaiting", "running", "done", "failed", "cancelled"] as const;
export type RollbackStatus = (typeof rollbackStatuses)[number];

/** Each needs an explicit confirmation, and is the name of that field in a request. */
export const risks = ["confirmUnreadableHead", "confirmDifferentLineage"] as const;
export type Risk = (typeof risks)[number];

export const riskWords: Record<Risk, { title: string; warning: string; consent: string }> = {
  confirmUnreadableHead: {
    title: "The current state cannot be read",
    warning: "Whatever was recorded only there is missing from the preview.",
    consent: "Replace the state that cannot be read",
  },
  confirmDifferentLineage: {
    title: "The current state has a different lineage",
    warning:
      "The current state and this version are two unrelated states. If another app wrote here by mistake, correct its backend key first, or it will do so again. Its resources are listed as orphaned, with their import blocks commented out.",
    consent: "Replace a state of a different lineage",
  },
};

/** The `Operation` of our locks. */
export const LOCK_OPERATION = "rollback";

/** The page of one rollback: its request while it waits, and then its outcome. */
export function requestPath(rollback: { id: string; appId: string }): string {
  return `/apps/${rollback.appId}/rollback?request=${rollback.id}`;
}

export interface Extent {
  toLabel: string;
  /** Null for a whole rollback. */
  restoredCount: number | null;
}

/** "3 resources", for a restore. */
export function partLabel({ restoredCount }: Pick<Extent, "restoredCount">): string | null {
  return restoredCount === null ? null : plural(restoredCount, "resource");
}

/** What comes back: "serial 5", or "3 resources from serial 5". */
export function extentLabel(extent: Extent): string {
  const part = partLabel(extent);
  return part ? `${part} from ${extent.toLabel}` : extent.toLabel;
}

const VERBS = {
  base: ["roll", "restore"],
  past: ["rolled", "restored"],
  going: ["rolling", "restoring"],
} as const;

/** "rolled shop back to serial 5", or "restored 3 resources from serial 5 in shop". */
export function deed(extent: Extent, form: keyof typeof VERBS, app: string, what = extentLabel(extent)): string {
  const [roll, restore] = VERBS[form];
  return extent.restoredCount === null ? `${roll} ${app} back to ${what}` : `${restore} ${what} in ${app}`;
}
