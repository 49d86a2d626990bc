/** One app's history: what a diff costs, and what the index weighs. */
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { expect, test } from "@playwright/test";
import pg from "pg";
import type { Env } from "@/e2e/harness/tools";
import { stateHistory } from "./generate";
import { databases, median, megabytes, report, samples, time, times } from "./measure";
import { keyOf, loadBucket, start, untilIdle } from "./product";
import { counted, scaled } from "./scenario";

const SIZE_OF_TABLES = `
  select sum(pg_total_relation_size(oid))::float8 as bytes from pg_class
  where relkind = 'r' and relnamespace = 'public'::regnamespace`;

/** Of every table, with its indexes and dead rows. The server must have stopped. */
async function databaseBytes({ DATABASE_URL, STATEHOUSE_DATA_DIR = "" }: Env): Promise<number> {
  if (DATABASE_URL) {
    const pool = new pg.Pool({ connectionString: DATABASE_URL });
    return (await pool.query(SIZE_OF_TABLES).finally(() => pool.end())).rows[0].bytes;
  }
  const embedded = await PGlite.create(join(STATEHOUSE_DATA_DIR, "database"));
  const { rows } = await embedded.query<{ bytes: number }>(SIZE_OF_TABLES).finally(() => embedded.close());
  return rows[0]?.bytes ?? Number.NaN;
}

test("a diff between two indexed versions", async () => {
  const shape = { apps: 1, versions: 7, instances: scaled(10_000), changes: scaled(100) };
  const bucket = await loadBucket(shape);
  const pair = [...stateHistory("pair", { ...shape, versions: 2 })];
  for (const database of databases) {
    const statehouse = await start(bucket.env, database);
    await untilIdle(statehouse);
    const app = `/apps/${await statehouse.appId(keyOf(0))}`;
    const ids: string[] = (await statehouse.api(`${app}/versions`)).items.map(({ id }: { id: string }) => id);
    // Each is asked for once, in each direction, so none comes from the cache.
    const queries = ids.slice(1).flatMap((id, at) => [`from=${id}&to=${ids[at]}`, `from=${ids[at]}&to=${id}`]);
    const ms = median(
      await samples(queries.length, async (round) => {
        expect((await statehouse.api(`${app}/diff?${queries[round]}`)).changes).toHaveLength(shape.changes);
      }),
    );
    await statehouse.stop();
    const parse = median(await samples(3, () => pair.map((state) => JSON.parse(state.toString()))));
    report({
      work: `The server's diff of neighbouring versions of ${counted(shape.instances)} instances, uncached`,
      database,
      measured: `${time(ms)} for ${shape.changes} changes; parsing the pair ${time(parse)}: ${times(ms / parse)}`,
      target: "0.2×",
      met: ms / parse <= 0.2,
    });
  }
});

test("the index of a long history", async () => {
  const shape = { apps: 1, versions: scaled(1500), instances: 100, changes: 1 };
  const bucket = await loadBucket(shape);
  for (const database of databases) {
    const statehouse = await start(bucket.env, database);
    await untilIdle(statehouse);
    expect(await statehouse.api("/sync")).toMatchObject({ versions: shape.versions });
    await statehouse.stop();
    const bytes = await databaseBytes(statehouse.env);
    report({
      work: `The index of ${counted(shape.versions)} versions of ${shape.instances} instances, 1% changed in each`,
      database,
      measured: `${megabytes(bytes)} for ${megabytes(bucket.bytes)}: ${((100 * bytes) / bucket.bytes).toFixed(1)}%`,
      target: "5%",
      met: bytes <= 0.05 * bucket.bytes,
    });
  }
});
