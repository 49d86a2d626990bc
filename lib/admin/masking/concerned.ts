import { sql } from "drizzle-orm";
import type { Transaction } from "@/lib/platform/db/database";

/**
 * The apps that hold any of these types, in versions, plans or drift. One with a version still to be read counts too,
 * since a large file is stored in several steps.
 */
export async function appsHolding(tx: Transaction, types: string[]): Promise<string[]> {
  if (types.length === 0) return [];
  const wanted = sql`${sql.param(types)}::text[]`;
  const { rows } = await tx.execute<{ app_id: string }>(sql`
    select app_id from instances where type = any(${wanted})
    union select app_id from plans join plan_revisions on plan_id = plans.id
      where resource_types is null or resource_types && ${wanted}
    union select app_id from drift_checks where resource_types && ${wanted}
    union select app_id from versions where status = 'pending'`);
  return rows.map((row) => row.app_id);
}
