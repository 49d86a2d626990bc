import { sql } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import type { Member } from "./members";

/** By plan, for those whose apply failed. The gate imports this folder, so its table is only named. */
export async function firstErrorsOf(db: Queryable, members: Member[]): Promise<Map<string, string>> {
  const failed = members.filter(({ standing }) => standing.status === "failed").map(({ plan }) => plan.id);
  if (failed.length === 0) return new Map();
  const { rows } = await db.execute<{ id: string; error: string }>(sql`
    select plans.id, first_error as error from applies
    join plans on plans.id = applies.plan_id and plans.revision = applies.revision
    where plans.id = any(${sql.param(failed)}::text[]) and first_error is not null order by started_at`);
  return new Map(rows.map(({ id, error }) => [id, error]));
}
