import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { Finding } from "@/lib/core/findings/model";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { apps } from "@/lib/state/apps/tables";
import { driftChecks } from "./tables";

export interface DriftStatus {
  /** Something changed outside Terraform, and nobody has accepted it. Changes that are not yet applied are no drift. */
  drifted: boolean;
  /** When the plan of the last check that told anything was made. */
  checkedAt: Date;
  /** When it was first found drifted, or first found clean. */
  since: Date;
  /** Checks have stopped coming, or none of late could tell. */
  overdue: boolean;
  /** Of the worst finding on drift that is not accepted. */
  severity: Finding["severity"] | null;
  /** Resources that changed outside Terraform, without those whose drift is all accepted. */
  outside: number;
  /** Resources with a change that is not yet applied. Null if the check could not know, as a refresh-only plan cannot. */
  unapplied: number | null;
  /** Attributes whose drift is accepted. */
  accepted: number;
  /** The latest check failed or covered only a part, and so could clear nothing. */
  incomplete: boolean;
  /** The state has been written since the check, so an apply may have undone what it found. */
  writtenSince: boolean;
}

/** By app id, in one query. An app that has not been checked is left out. The caller decides who may see which. */
export async function driftStatuses(db: Queryable, appIds?: readonly string[]): Promise<Map<string, DriftStatus>> {
  const { appId, drifted, checkedAt, since, severity, outside, unapplied, accepted, problem, dueAt } = driftChecks;
  const rows = await db
    .select({
      ...{ appId, drifted, checkedAt, since, severity, outside, unapplied, accepted },
      overdue: sql<boolean>`coalesce(${dueAt} < now(), false)`,
      incomplete: sql<boolean>`${problem} is not null`,
      writtenSince: sql<boolean>`${apps.headId} is distinct from ${driftChecks.versionId}`,
    })
    .from(driftChecks)
    .innerJoin(apps, eq(apps.id, appId))
    .where(and(isNotNull(checkedAt), appIds && among(appId, appIds)));
  return new Map(
    rows.flatMap(({ appId, checkedAt, since, ...rest }) =>
      checkedAt && since ? [[appId, { ...rest, checkedAt, since }] as const] : [],
    ),
  );
}
