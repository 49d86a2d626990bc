/** Planning a page's statements takes three times as long as running them, so a connection keeps their plans. */
import type { Query, SQL } from "drizzle-orm";
import { PgDialect } from "drizzle-orm/pg-core";
import pg from "pg";
import type { Queryable } from "./database";

/** As a statement's name, it asks for the plan to be kept. The connection gives the real name. */
export const KEEP_PLAN = "keep";

/** A plan takes up to a megabyte of the database's memory. */
const MOST_KEPT = 64;
const MOST_NOTED = 500;

type Send = (statement: unknown, ...rest: unknown[]) => never;

const dialect = new PgDialect();

export class PreparingClient extends pg.Client {
  /** Null for a statement that has been sent only once. */
  #names: Map<string, string | null> | undefined;
  #kept = 0;

  /** Only for a connection that is a session of its own, which one through a pooler is not. */
  keepPlans(): void {
    this.#names = new Map();
  }

  /** It is then replaced, which frees its plans. */
  get isFull(): boolean {
    return this.#kept >= MOST_KEPT;
  }

  #nameFor(text: string): string | undefined {
    const names = this.#names;
    if (!names) return undefined;
    if (names.get(text) === null) names.set(text, `plan${this.#kept++}`);
    else if (!names.has(text)) {
      if (names.size >= MOST_NOTED) for (const [noted, name] of names) if (name === null) names.delete(noted);
      names.set(text, null);
    }
    return names.get(text) ?? undefined;
  }

  override query(statement: unknown, ...rest: unknown[]): never {
    const config = statement as pg.QueryConfig;
    const named = config.name === KEEP_PLAN ? { ...config, name: this.#nameFor(config.text) } : statement;
    return (super.query as Send)(named, ...rest);
  }
}

/** A pooler announces a process id of its own making. */
export async function isOwnSession(pool: pg.Pool): Promise<boolean> {
  const client = await pool.connect();
  try {
    const { rows } = await client.query<{ pid: number }>("select pg_backend_pid() as pid");
    return rows[0]?.pid === (client as unknown as { processID: number }).processID;
  } finally {
    client.release(true);
  }
}

/** For a statement that is sent often, and whose best plan does not depend on its values. */
export async function executeKept<Row>(db: Queryable, statement: SQL | Query): Promise<Row[]> {
  const query = "params" in statement ? statement : dialect.sqlToQuery(statement);
  const { rows } = (await db._.session.prepareQuery(query, undefined, KEEP_PLAN, false).execute()) as { rows: Row[] };
  return rows;
}
