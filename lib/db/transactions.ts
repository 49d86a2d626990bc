import { drizzle } from "drizzle-orm/node-postgres";
import type pg from "pg";
import type { Database } from "./database";

/**
 * drizzle over a pool, with transactions that survive a dropped connection. Its own never give the connection back
 * when `begin` fails, and report a failed `rollback` in place of the error that caused it.
 */
export function queriesOver(pool: pg.Pool): Database {
  const db: Database = drizzle(pool);
  db.transaction = async (work, config) => {
    const client = await pool.connect();
    let failure: { error: unknown } | undefined;
    try {
      const result = await drizzle(client).transaction(async (tx) => {
        try {
          return await work(tx);
        } catch (error) {
          failure = { error };
          throw error;
        }
      }, config);
      client.release();
      return result;
    } catch (error) {
      const rolledBack = failure !== undefined && failure.error === error;
      client.release(!rolledBack);
      throw failure ? failure.error : error;
    }
  };
  return db;
}
