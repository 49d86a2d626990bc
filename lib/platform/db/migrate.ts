import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";

const MIGRATION_LOCK = 7_001;

export interface Migration {
  name: string;
  sql: string;
}

export function readMigrations(distDirectory: string): Migration[] {
  const directory = join(distDirectory, "migrations");
  return readdirSync(directory)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(directory, name), "utf8") }));
}

/** Held until the transaction ends, so that replicas take turns. */
export async function lockSchema(client: pg.ClientBase): Promise<void> {
  await client.query("select pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
}

/** Refuses a database that has any which this release lacks. */
export async function appliedMigrations(client: pg.ClientBase, known: Migration[]): Promise<string[]> {
  const { rows } = await client.query<{ name: string }>("select name from migrations order by name");
  const unknown = rows.find((row) => !known.some(({ name }) => name === row.name));
  if (unknown) {
    throw new Error(
      `This database was written by a newer Statehouse (migration ${unknown.name}). Upgrade Statehouse, or restore a backup made by this release.`,
    );
  }
  return rows.map(({ name }) => name);
}

/** Applies those not yet applied. Call it in a transaction, after `lockSchema`. */
export async function applyMigrations(client: pg.ClientBase, migrations: Migration[]): Promise<void> {
  await client.query(
    "create table if not exists migrations (name text primary key, applied_at timestamptz not null default now())",
  );
  const applied = await appliedMigrations(client, migrations);
  for (const { name, sql } of migrations.filter(({ name }) => !applied.includes(name))) {
    await client.query(sql);
    await client.query("insert into migrations (name) values ($1)", [name]);
  }
}

/** In name order, and all or nothing. */
export async function migrate(pool: pg.Pool, migrations: Migration[]): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query("begin");
    await lockSchema(client);
    await applyMigrations(client, migrations);
    await client.query("commit");
    client.release();
  } catch (error) {
    client.release(true);
    throw error;
  }
}
