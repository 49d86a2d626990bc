/** Sets a release's sample up for today's build to start on. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { PGlite } from "@electric-sql/pglite";
import { pg_trgm } from "@electric-sql/pglite/contrib/pg_trgm";
import { type DatabaseKind, installationEnv } from "../installation";
import { query } from "../observers";
import { BIN } from "../statehouse";
import { type Env, runProcess } from "../tools";
import { filesOf, readSample, type Sample } from "./sample";

/** Optimising the embedded database's code takes longer than all that is asked of it here. */
const UNOPTIMISED = "--liftoff-only";

async function execute(env: Env, statements: string): Promise<void> {
  if (env.DATABASE_URL) return void (await query(env.DATABASE_URL, statements));
  setFlagsFromString(UNOPTIMISED);
  const database = await PGlite.create(join(env.STATEHOUSE_DATA_DIR!, "database"), { extensions: { pg_trgm } });
  await database.exec(statements).finally(() => database.close());
}

/** A sample outlives any session or token, so each is given the time that it had left when the sample was written. */
function renewal({ writtenAt }: Sample): string {
  const renew = (table: string): string =>
    `update public.${table} set expires_at = expires_at + (now() - '${writtenAt}'::timestamptz);`;
  return renew("sessions") + renew("tokens");
}

/** The release's store and secret, and an empty database. */
async function withoutDatabase(release: string, database: DatabaseKind): Promise<Env> {
  const { secret } = readSample(release);
  const env = await installationEnv({}, database);
  cpSync(filesOf(release).store, join(env.STATEHOUSE_DATA_DIR!, "store"), { recursive: true });
  if (env.DATABASE_URL) return { ...env, STATEHOUSE_SECRET: secret };
  writeFileSync(join(env.STATEHOUSE_DATA_DIR!, "secret"), secret);
  return env;
}

/** The database as the release left it, not yet migrated. */
export async function installAsLeft(release: string, database: DatabaseKind): Promise<Env> {
  const env = await withoutDatabase(release, database);
  await execute(env, readFileSync(filesOf(release).dump, "utf8") + renewal(readSample(release)));
  return env;
}

export async function installFromBackup(release: string, database: DatabaseKind): Promise<Env> {
  const env = await withoutDatabase(release, database);
  await runProcess(process.execPath, [UNOPTIMISED, BIN, "restore", filesOf(release).backup], { env });
  await execute(env, renewal(readSample(release)));
  return env;
}
