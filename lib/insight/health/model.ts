/** What can be said of an app's health. Pure, so that the browser may import it. */

/** The gravest first. */
export const troubleKinds = ["deleted", "failed", "unreadable", "unreviewed", "drifted", "locked"] as const;
export type TroubleKind = (typeof troubleKinds)[number];

/** Why Statehouse cannot call an app fine. */
export const doubtKinds = ["source", "refused", "reading", "overdue", "check-failed", "external", "new"] as const;
export type DoubtKind = (typeof doubtKinds)[number];

/** `retired` was emptied, or deleted with nothing lost. */
export const healthStatuses = [...troubleKinds, "unknown", "fine", "retired"] as const;
export type HealthStatus = (typeof healthStatuses)[number];

export const healthFilters = [...troubleKinds, "overdue", "unknown", "fine", "retired"] as const;
export type HealthFilter = (typeof healthFilters)[number];

export const healthLabels: Record<HealthFilter | DoubtKind, string> = {
  deleted: "Deleted",
  failed: "Failed",
  unreadable: "Unreadable",
  unreviewed: "Unreviewed",
  drifted: "Drifted",
  locked: "Locked",
  overdue: "Check overdue",
  unknown: "Not known",
  fine: "Fine",
  retired: "Retired",
  source: "Out of reach",
  refused: "Write refused",
  reading: "Reading…",
  "check-failed": "Check incomplete",
  external: "Plans only",
  new: "No state yet",
};

export interface Concern<Kind> {
  kind: Kind;
  /** A sentence or two. It holds no attribute value. */
  detail: string;
  since: Date | null;
  /** The page that shows the cause. */
  href: string;
}

export interface Health {
  /** The gravest trouble, if there is any. */
  status: HealthStatus;
  troubles: Concern<TroubleKind>[];
  doubts: Concern<DoubtKind>[];
}

/** An app with several troubles is found under each. */
export function filtersMetBy({ status, troubles, doubts }: Health): HealthFilter[] {
  const overdue = doubts.some(({ kind }) => kind === "overdue") ? (["overdue"] as const) : [];
  return [...(troubles.length > 0 ? troubles.map(({ kind }) => kind) : [status]), ...overdue];
}

export function meetsAny(health: Health, wanted: readonly HealthFilter[]): boolean {
  return filtersMetBy(health).some((filter) => wanted.includes(filter));
}
