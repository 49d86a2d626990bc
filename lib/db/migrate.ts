import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";

const MIGRATION_LOCK = 7_001;

/** Applies the SQL files not yet applied, in name order and all or nothing. Replicas take turns. */
export async function migrate(pool: pg.Pool, directory: string): Promise<void> {
  const names = readdirSync(directory).sort();
  const client = await pool.connect();
  try {
    await client.query("begin");
    await client.query("select pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
    await client.query(
      "create table if not exists migrations (name text primary key, applied_at timestamptz not null default now())",
    );
    const applied = (await client.query<{ name: string }>("select name from migrations")).rows.map((row) => row.name);
    const unknown = applied.find((name) => !names.includes(name));
    if (unknown) {
      throw new Error(
        `This database was written by a newer Statehouse (migration ${unknown}). Upgrade Statehouse, or restore a backup made by this release.`,
      );
    }
    for (const name of names.filter((name) => !applied.includes(name))) {
      await client.query(readFileSync(join(directory, name), "utf8"));
      await client.query("insert into migrations (name) values ($1)", [name]);
    }
    await client.query("commit");
    client.release();
  } catch (error) {
    client.release(true);
    throw error;
  }
}
