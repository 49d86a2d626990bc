import type { NodePgDatabase } from "drizzle-orm/node-postgres";

export type Database = NodePgDatabase;

export type Transaction = Parameters<Parameters<Database["transaction"]>[0]>[0];

/** Inside a transaction, always pass the transaction: the embedded database has one connection. */
export type Queryable = Database | Transaction;
