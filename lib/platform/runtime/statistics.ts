import { sql } from "drizzle-orm";
import type { Database } from "@/lib/platform/db/database";
import type { Job } from "./scheduler";

const GROWTH = 4;
const FEWEST_PAGES = 16;

/**
 * Without statistics, PostgreSQL takes each app for a two-hundredth of a table, and reads all of it for a few dozen
 * apps. A first sync fills tables long before autovacuum comes round, so this analyses each as it outgrows its last.
 */
async function analyseGrownTables(db: Database): Promise<void> {
  const { rows } = await db.execute<{ name: string }>(sql`
    select relname as name from pg_class
    where relkind = 'r' and relnamespace = to_regnamespace(quote_ident(current_schema())) and pg_has_role(relowner, 'usage')
      and pg_relation_size(oid) / current_setting('block_size')::int > greatest(${GROWTH} * relpages, ${FEWEST_PAGES})`);
  for (const { name } of rows) {
    await db.transaction(async (tx) => {
      await tx.execute(sql`set local default_statistics_target = 15`);
      await tx.execute(sql`analyze (skip_locked) ${sql.identifier(name)}`);
    });
  }
}

export const statisticsJob: Job = { name: "statistics", everyMs: 1000, run: ({ db }) => analyseGrownTables(db) };
