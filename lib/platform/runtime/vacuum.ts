import { sql } from "drizzle-orm";
import type { Database } from "@/lib/platform/db/database";

/** The embedded database has no autovacuum. This does its work by the same kind of threshold, a table at a time. */
async function vacuumChangedTables(db: Database): Promise<void> {
  const { rows } = await db.execute<{ name: string; bloated: boolean }>(sql`
    select relname as name, n_dead_tup > 500 + n_live_tup / 5 as bloated from pg_stat_user_tables
    where n_dead_tup > 500 + n_live_tup / 5 or n_mod_since_analyze > 500 + n_live_tup / 2`);
  for (const { name, bloated } of rows) {
    await db.execute(bloated ? sql`vacuum (analyze) ${sql.identifier(name)}` : sql`analyze ${sql.identifier(name)}`);
  }
}

export const vacuumJob = {
  name: "vacuum",
  everyMs: 15_000,
  run: ({ db }: { db: Database }): Promise<void> => vacuumChangedTables(db),
};
