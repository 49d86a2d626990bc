/** A first sync: against the bare SDK, and as the number of apps grows. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import pLimit from "p-limit";
import pg from "pg";
import { createBucket } from "@/e2e/harness/minio";
import { createDatabase } from "@/e2e/harness/postgres";
import { stateOf } from "@/lib/writes/backend/testing";
import { downloadAndParse } from "./baseline";
import { databases, report, time, timed, times } from "./measure";
import { loadBucket, start, untilIdle } from "./product";
import { counted, scaled } from "./scenario";

test("a first sync of larger states", async () => {
  const shape = { apps: scaled(300), versions: 10, instances: 45, changes: 1 };
  const bucket = await loadBucket(shape);
  const bare = await timed(() => downloadAndParse(bucket.name));
  for (const database of databases) {
    const statehouse = await start(bucket.env, database);
    const taken = await timed(() => untilIdle(statehouse, 200));
    expect(await statehouse.api("/sync")).toMatchObject({ apps: shape.apps, versions: shape.apps * shape.versions });
    const most = database === "embedded" ? 2.5 : 2;
    report({
      work: `First sync of ${shape.apps} apps with 45 instances and 10 versions each`,
      database,
      measured: `${time(taken)}; bare SDK ${time(bare)}: ${times(taken / bare)}`,
      target: "2.5×, and 2× on PostgreSQL",
      met: taken <= most * bare,
    });
    await statehouse.stop();
  }
});

async function ask<Row extends pg.QueryResultRow>(url: string, statement: string): Promise<Row[]> {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  return client
    .query<Row>(statement)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

/** By PostgreSQL's own count of the time that it spent on statements. */
async function databaseTimeOfSync(env: Record<string, string | undefined>, apps: number): Promise<number> {
  const url = await createDatabase();
  const statehouse = await start({ ...env, DATABASE_URL: url }, "postgres");
  await untilIdle(statehouse, 1000);
  expect(await statehouse.api("/sync")).toMatchObject({ apps, versions: apps });
  await statehouse.stop();
  // A session reports as it ends.
  await sleep(300);
  const [row] = await ask(url, "select active_time from pg_stat_database where datname = current_database()");
  return row?.active_time;
}

async function setAutovacuum(value: "off" | "default"): Promise<void> {
  await ask(process.env.TEST_POSTGRES ?? "", `alter system set autovacuum to ${value}`);
  await ask(process.env.TEST_POSTGRES ?? "", "select pg_reload_conf()");
}

test("ten times the apps, on a PostgreSQL without statistics", async () => {
  test.skip(!databases.includes("postgres"));
  // Each size's prefix lies within that of the next.
  const sizes = [500, 2000, 5000, 20_000].map((size, at) => ({ apps: scaled(size), prefix: "in/".repeat(4 - at) }));
  const bucket = await createBucket();
  await pLimit(32).map(Array(scaled(20_000)).keys(), async (app) => {
    const key = `${sizes.find(({ apps }) => app < apps)?.prefix}team-${app % 40}/shop-${app}.tfstate`;
    await bucket.storage.put(key, Buffer.from(stateOf(1, { lineage: `lineage-${app}`, input: `value ${app}` })));
  });
  await setAutovacuum("off");
  const taken: number[] = [];
  try {
    for (const { apps, prefix } of sizes)
      taken.push(
        await databaseTimeOfSync({ ...bucket.env, STATEHOUSE_SOURCES: `s3://${bucket.name}/${prefix}` }, apps),
      );
  } finally {
    await setAutovacuum("default");
  }
  for (const at of [0, 1]) {
    const [small = 0, large = 0] = [taken[at], taken[at + 2]];
    const [from = 0, to = 0] = [sizes[at]?.apps, sizes[at + 2]?.apps];
    report({
      work: `First sync from ${counted(from)} to ${counted(to)} apps, without statistics, database time`,
      database: "postgres",
      measured: `${time(small)} to ${time(large)}: ${times(large / small)}`,
      target: "12×",
      met: large <= 12 * small,
    });
  }
});
