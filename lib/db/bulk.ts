import { type SQL, sql } from "drizzle-orm";

/** Rows as one text array for each column, which is many times quicker than a parameter for each value. */
export function columnsOf<Row>(rows: readonly Row[], fields: readonly (keyof Row)[]): SQL {
  const arrays = fields.map((field) => sql`${sql.param(rows.map((row) => row[field]))}::text[]`);
  return sql`unnest(${sql.join(arrays, sql`, `)})`;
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
