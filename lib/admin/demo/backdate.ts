import { sql } from "drizzle-orm";
import type { Database } from "@/lib/platform/db/database";

/** Moves a plan and its discussion into the past. The audit log keeps the true times: nothing can change it. */
export async function backdatePlan(db: Database, planId: string, daysAgo: number): Promise<void> {
  const { rows } = await db.execute<{ table: string; column: string }>(sql`
    select table_name as table, column_name as column from information_schema.columns
    where table_schema = current_schema() and data_type = 'timestamp with time zone' and (table_name = 'plans' or table_name in (
      select table_name from information_schema.columns where table_schema = current_schema() and column_name = 'plan_id'))`);
  await db.transaction(async (tx) => {
    for (const { table, column } of rows) {
      const time = sql.identifier(column);
      await tx.execute(sql`
        update ${sql.identifier(table)} set ${time} = ${time} - make_interval(secs => ${daysAgo * 86_400})
        where ${sql.identifier(table === "plans" ? "id" : "plan_id")} = ${planId}`);
    }
  });
}

/** The demo's applies take no time, which no real one does. */
export async function lengthenApplies(db: Database): Promise<void> {
  await db.execute(sql`update applies set started_at = started_at - interval '94 seconds'`);
}
