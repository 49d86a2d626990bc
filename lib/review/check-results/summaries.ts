/** As much of a revision's checks as its standing rests on. */

import { sql } from "drizzle-orm";
import type { CheckStatus, Cost } from "@/lib/core/checks/model";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { type CheckRow, planChecks } from "./tables";

export interface CheckSummary {
  /** In order of name. */
  checks: { name: string; status: CheckStatus }[];
  cost: Cost | null;
}

export function statusOf({ failed, warned, waiverId }: Pick<CheckRow, "failed" | "warned" | "waiverId">): CheckStatus {
  if (failed > 0) return waiverId === null ? "failed" : "waived";
  return warned > 0 ? "warned" : "passed";
}

/** Of several estimates the highest counts, so that adding one cannot lower the bar. Two currencies give none. */
export function costOf(rows: readonly Pick<CheckRow, "monthlyCost" | "currency">[]): Cost | null {
  const [highest] = rows
    .flatMap(({ monthlyCost: monthly, currency }) => (monthly === null || !currency ? [] : { monthly, currency }))
    .sort((a, b) => b.monthly - a.monthly);
  return highest && rows.every(({ currency }) => !currency || currency === highest.currency) ? highest : null;
}

const readChecks = prepareRead(["ids", "numbers"], ({ ids, numbers }) => {
  const { planId, revision, name, failed, warned, waiverId, monthlyCost, currency } = planChecks;
  return query
    .select({ planId, name, failed, warned, waiverId, monthlyCost, currency })
    .from(planChecks)
    .where(sql`(${planId}, ${revision}) in (select * from unnest(${ids}::text[], ${numbers}::int[]))`)
    .orderBy(sql`${name} collate "C"`);
});

/** One joined read, however many plans. Give one revision of each. */
export async function loadCheckSummaries(
  db: Queryable,
  revisions: readonly { planId: string; revision: number }[],
): Promise<(planId: string) => CheckSummary> {
  const [ids, numbers] = [revisions.map((one) => one.planId), revisions.map((one) => one.revision)];
  const rows = await readChecks(db, { ids, numbers });
  const byPlan = groupBy(rows, (row) => row.planId);
  return (id) => {
    const own = byPlan.get(id) ?? [];
    return { checks: own.map((row) => ({ name: row.name, status: statusOf(row) })), cost: costOf(own) };
  };
}
