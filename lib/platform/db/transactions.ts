import { drizzle, NodePgSession, NodePgTransaction } from "drizzle-orm/node-postgres";
import { PgDialect, type PgTransactionConfig } from "drizzle-orm/pg-core";
import type pg from "pg";
import type { Database, Transaction } from "./database";

function begin({ isolationLevel, accessMode, deferrable }: PgTransactionConfig = {}): string {
  const modes = [isolationLevel && `isolation level ${isolationLevel}`, accessMode, deferrable && "deferrable"];
  return ["begin", ...modes.filter(Boolean)].join(" ");
}

/**
 * drizzle over a pool, with transactions that survive a dropped connection. Its own never give the connection back
 * when `begin` fails, and report a failed `rollback` in place of the error that caused it.
 */
export function queriesOver(pool: pg.Pool): Database {
  const db: Database = drizzle(pool);
  const dialect = new PgDialect();
  db.transaction = async (work, config) => {
    const client = await pool.connect();
    const tx: Transaction = new NodePgTransaction(dialect, new NodePgSession(client, dialect, undefined), undefined);
    let broken = false;
    try {
      await client.query(begin(config));
      const result = await work(tx);
      await client.query("commit");
      return result;
    } catch (error) {
      await client.query("rollback").catch(() => {
        broken = true;
      });
      throw error;
    } finally {
      client.release(broken);
    }
  };
  return db;
}
