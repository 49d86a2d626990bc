import { type SQL, sql } from "drizzle-orm";
import { type Elements, encodeElements, textArray } from "./text-array";

/** Columns that are already encoded, each in one or more parts, as a table. */
export function tableOf(columns: readonly Elements[][]): SQL {
  const arrays = columns.map((parts) => sql`${sql.param(textArray(parts))}::text[]`);
  return sql`unnest(${sql.join(arrays, sql`, `)})`;
}

/** Rows as one text array for each column, which is many times quicker than a parameter for each value. */
export function columnsOf<Row>(rows: readonly Row[], fields: readonly (keyof Row)[]): SQL {
  return tableOf(fields.map((field) => [encodeElements(rows.map((row) => row[field]))]));
}

/** Batches that weigh at most `limit`. An item heavier than that goes alone. */
export function* inBatchesOf<T>(items: Iterable<T>, weigh: (item: T) => number, limit: number): Generator<T[]> {
  let batch: T[] = [];
  let weight = 0;
  for (const item of items) {
    if (batch.length > 0 && weight + weigh(item) > limit) {
      yield batch;
      [batch, weight] = [[], 0];
    }
    batch.push(item);
    weight += weigh(item);
  }
  if (batch.length > 0) yield batch;
}
