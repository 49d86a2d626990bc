/** Many apps: the first sync, a quiet pass, and the pages. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import type { DatabaseKind } from "@/e2e/harness/installation";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { downloadAndParse } from "./baseline";
import { INSTANCES_PER_MODULE } from "./generate";
import { databases, percentile, report, samples, time, timed, times } from "./measure";
import { getPage, keyOf, loadBucket, signedInCookie, start, startOnSampleEstate, untilIdle } from "./product";
import { countRequests } from "./request-counter";

const apps = Number(process.env.BENCH_APPS ?? 2000);
const shape = { apps, versions: 10, instances: INSTANCES_PER_MODULE, changes: 1 };

/** From the first request that the server answers, when its first pass has only just begun. */
async function firstSync(statehouse: Statehouse): Promise<{ heads: number; all: number }> {
  const heads = await timed(async () => {
    while (await statehouse.api("/sync").then((status) => status.apps < apps || status.pendingHeads > 0))
      await sleep(500);
  });
  return { heads, all: heads + (await timed(() => untilIdle(statehouse, 500))) };
}

async function pageTimes(statehouse: Statehouse, keys: string[]): Promise<Record<string, number>> {
  const cookie = await signedInCookie(statehouse, "reviewer");
  const ids = await Promise.all(keys.map((key) => statehouse.appId(key)));
  const app = (round: number): string => `/apps/${ids[round % ids.length]}`;
  const paths: Record<string, (round: number) => string> = {
    apps: () => "/",
    history: (round) => `${app(round)}/history`,
    resource: app,
    audit: () => "/audit",
    search: (round) => `/search?q=${["orders", "type:aws_instance", "t3.", "no-such-thing"][round % 4]}`,
  };
  const p95: Record<string, number> = {};
  for (const [name, path] of Object.entries(paths)) {
    await samples(8, (round) => getPage(statehouse, path(round), cookie));
    p95[name] = percentile(await samples(40, (round) => getPage(statehouse, path(round + 8), cookie)), 0.95);
  }
  return p95;
}

async function reportPages(large: Statehouse, database: DatabaseKind): Promise<void> {
  const atSize = await pageTimes(
    large,
    Array.from({ length: 48 }, (_, n) => keyOf((n * 41) % apps)),
  );
  const sample = await startOnSampleEstate(database);
  const small = await pageTimes(sample, ["shop-prod.tfstate", "shop-dev.tfstate", "network.tfstate"]);
  await sample.stop();
  for (const [name, p95] of Object.entries(atSize)) {
    const base = small[name] ?? 0;
    const measured = `${time(p95)}; ${time(base)} on the sample estate`;
    report({
      work: `The ${name} page at that size, p95`,
      database,
      measured,
      target: "2×, or under 200 ms",
      met: p95 < 200 || p95 <= 2 * base,
    });
  }
}

test("an estate of many apps", async () => {
  const bucket = await loadBucket(shape);
  const bare = await timed(async () => expect(await downloadAndParse(bucket.name)).toBe(apps * 10));
  for (const database of databases) {
    const first = await start(bucket.env, database);
    const { heads, all } = await firstSync(first);
    expect(await first.api("/sync")).toMatchObject({ apps, versions: apps * 10 });
    const work = `First sync of ${apps.toLocaleString("en")} apps and ${(apps * 10).toLocaleString("en")} versions`;
    report({
      work,
      database,
      measured: `${time(all)}; bare SDK ${time(bare)}: ${times(all / bare)}`,
      target: "3×",
      met: all <= 3 * bare,
    });
    const limits = { "allowed for that sync": 3 * bare, "that the sync took": all };
    for (const [whole, ms] of Object.entries(limits)) {
      report({
        work: `Every head browsable, against the time ${whole}`,
        database,
        measured: `${time(heads)} of ${time(ms)}: ${Math.round((100 * heads) / ms)}%`,
        target: "20%",
        met: heads <= ms / 5,
      });
    }
    await reportPages(first, database);
    await first.stop();

    const counter = await countRequests(bucket.env.AWS_ENDPOINT_URL_S3 ?? "");
    const second = await start({ ...first.env, AWS_ENDPOINT_URL_S3: counter.url }, database);
    await untilIdle(second);
    counter.paths.length = 0;
    await second.sync();
    const downloads = counter.paths.filter((path) => /^[^?]*\.tfstate/.test(path)).length;
    const measured = `${counter.paths.length} requests, ${downloads} downloads`;
    report({
      work: "A pass over the quiet bucket",
      database,
      measured,
      target: "keys / 1,000; no download",
      met: downloads === 0 && counter.paths.length <= apps / 1000 + 1,
    });
    await second.stop();
    counter.stop();
  }
});
