import type { Runtime } from "@/lib/platform/runtime/runtime";
import { unpackPlan } from "@/lib/review/plans/packed";
import { unpackDiff } from "@/lib/review/plans/packed-diff";

/** Every row of every table as text, with plans unpacked. */
export async function everythingStored({ pool }: Pick<Runtime, "pool">, except: string[] = []): Promise<string> {
  const { rows } = await pool.query("select tablename from pg_tables where schemaname = 'public'");
  const tables: unknown[] = [];
  for (const { tablename } of rows.filter((row) => !except.includes(row.tablename))) {
    for (const { plan, diff, bits: _bits, ...row } of (await pool.query(`select * from "${tablename}"`)).rows)
      tables.push(row, plan && unpackPlan(plan), diff && (await unpackDiff(diff)));
  }
  return JSON.stringify(tables);
}
