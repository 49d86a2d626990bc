import { join } from "node:path";
import type pg from "pg";
import type { Settings } from "@/lib/platform/settings/settings";
import type { Database } from "./database";
import { openEmbedded } from "./embedded";
import { lockFolder } from "./folder-lock";
import { migrate, readMigrations } from "./migrate";
import { connectionString, explainConnection } from "./postgres-url";
import { isOwnSession } from "./prepared";
import { PoolWithReserve } from "./reserve";
import { queriesOver } from "./transactions";

export interface OpenDatabase {
  db: Database;
  pool: pg.Pool;
  close(): Promise<void>;
}

interface Connection {
  pool: pg.Pool;
  stop(): Promise<void>;
}

type OnError = (error: Error) => void;

async function connectPostgres(url: string): Promise<Connection> {
  const pool = new PoolWithReserve({
    connectionString: connectionString(url),
    max: 12,
    connectionTimeoutMillis: 20_000,
    // A new connection has to read the catalogue and plan everything again.
    idleTimeoutMillis: 120_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    fallback_application_name: "statehouse",
  });
  try {
    if (await isOwnSession(pool)) {
      pool.keepPlans();
      // PostgreSQL compiles a statement whose estimate is high. For a page's, that takes a second and saves nothing.
      pool.options.onConnect = (client) => client.query("set jit = off");
    }
  } catch (error) {
    await pool.end();
    throw new Error(`Cannot connect to PostgreSQL: ${explainConnection(error, url)}`);
  }
  return { pool, stop: async () => {} };
}

async function connectEmbedded(dataDirectory: string, distDirectory: string, onError: OnError): Promise<Connection> {
  const unlock = await lockFolder(dataDirectory);
  try {
    const { pool, stop } = await openEmbedded(join(dataDirectory, "database"), distDirectory, onError);
    return { pool, stop: () => stop().finally(unlock) };
  } catch (error) {
    await unlock();
    throw error;
  }
}

/** Leaves the schema as it finds it. `distDirectory` holds the built worker threads and the migrations. */
export async function connectDatabase(
  settings: Pick<Settings, "databaseUrl" | "dataDirectory">,
  distDirectory: string,
  onError: OnError,
): Promise<OpenDatabase> {
  const { pool, stop } = settings.databaseUrl
    ? await connectPostgres(settings.databaseUrl)
    : await connectEmbedded(settings.dataDirectory, distDirectory, onError);
  // A dropped connection is an event on the pool when idle and on the client when in use; unheard, it ends the process.
  pool.on("error", onError).on("connect", (client) => client.on("error", onError));
  return { db: queriesOver(pool), pool, close: () => pool.end().finally(stop) };
}

/** Connects and migrates. */
export async function openDatabase(
  settings: Pick<Settings, "databaseUrl" | "dataDirectory">,
  distDirectory: string,
  onError: OnError,
): Promise<OpenDatabase> {
  const database = await connectDatabase(settings, distDirectory, onError);
  try {
    await migrate(database.pool, readMigrations(distDirectory));
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}
