import { type AnyColumn, type Placeholder, type SQL, sql } from "drizzle-orm";
import { customType, timestamp } from "drizzle-orm/pg-core";

/** JSON kept as text: `jsonb` rejects \u0000 and lone surrogates, which users' values may hold. */
export function jsonText<T>(name: string) {
  return customType<{ data: T; driverData: string }>({
    dataType: () => "text",
    toDriver: (value) => JSON.stringify(value),
    fromDriver: (text) => JSON.parse(text) as T,
  })(name);
}

export const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });

export function instant(name: string) {
  return timestamp(name, { withTimezone: true, precision: 3 });
}

/** By the database's clock, which replicas share. */
export function inSeconds(seconds: number): SQL {
  return sql`now() + make_interval(secs => ${seconds})`;
}

/** Text that PostgreSQL will take and give back unchanged. */
export function storable(text: string): string {
  return Buffer.from(text.replaceAll("\0", "\uFFFD")).toString();
}

/** Like `inArray`, but with one parameter, so that the list may be of any length. */
export function among(column: AnyColumn | SQL, values: readonly string[] | Placeholder): SQL {
  return sql`${column} = any(${sql.param(values)}::text[])`;
}
