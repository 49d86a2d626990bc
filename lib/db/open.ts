import { join } from "node:path";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import type { Settings } from "@/lib/settings/settings";
import type { Database } from "./database";
import { openEmbedded } from "./embedded";
import { lockFolder } from "./folder-lock";
import { migrate } from "./migrate";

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
  const pool = new pg.Pool({ connectionString: url, max: 12, connectionTimeoutMillis: 20_000, keepAlive: true });
  try {
    await pool.query("select 1");
  } catch (error) {
    await pool.end();
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Error(
      `Cannot connect to PostgreSQL: ${message || code}. Check DATABASE_URL and that the server is running.`,
    );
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

/** Opens and migrates. `distDirectory` holds the built worker threads and the migrations. */
export async function openDatabase(
  settings: Pick<Settings, "databaseUrl" | "dataDirectory">,
  distDirectory: string,
  onError: OnError,
): Promise<OpenDatabase> {
  const { pool, stop } = settings.databaseUrl
    ? await connectPostgres(settings.databaseUrl)
    : await connectEmbedded(settings.dataDirectory, distDirectory, onError);
  // A dropped connection is an event on the pool when idle and on the client when in use; unheard, it ends the process.
  pool.on("error", onError).on("connect", (client) => client.on("error", onError));
  const close = (): Promise<void> => pool.end().finally(stop);
  try {
    await migrate(pool, join(distDirectory, "migrations"));
  } catch (error) {
    await close();
    throw error;
  }
  return { db: drizzle(pool), pool, close };
}
