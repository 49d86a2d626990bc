/** The Apps screen, for a reviewer whom every open plan awaits. */
import { join } from "node:path";
import { test } from "@playwright/test";
import pLimit from "p-limit";
import { projectRoot } from "@/e2e/harness/installation";
import { createBucket, sharedMinio } from "@/e2e/harness/minio";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { smallState } from "@/e2e/harness/states";
import { entry } from "@/lib/core/diff/testing";
import { databases, median, report, samples, time, times } from "./measure";
import { getPage, keyOf, signedInCookie, start, untilIdle } from "./product";
import { counted, scaled } from "./scenario";

const FEW = 50;
const MOST_QUERIES = 12;
/** What still counts as "as at 50", since two medians of one page differ by about this much. */
const NOISE = 1.25;

interface Cost {
  queries: number;
  bytes: number;
  ms: number;
}

async function costOfHome(statehouse: Statehouse, cookie: string): Promise<Cost> {
  await untilIdle(statehouse);
  const { length: bytes } = await getPage(statehouse, "/", cookie);
  const { length: queries } = await (await fetch(`${statehouse.url}/_queries`)).json();
  await samples(30, () => getPage(statehouse, "/", cookie));
  return { queries, bytes, ms: median(await samples(30, () => getPage(statehouse, "/", cookie))) };
}

function inWords({ queries, bytes, ms }: Cost): string {
  return `${queries} queries, ${Math.round(bytes / 1000)} kB, ${time(ms)}`;
}

function each(from: number, to: number, work: (index: number) => Promise<unknown>): Promise<unknown> {
  return pLimit(8).map(Array(Math.max(0, to - from)).keys(), (offset) => work(from + offset));
}

test("the home page", async () => {
  const manyPlans = scaled(5000);
  for (const database of databases) {
    const { env, storage } = await createBucket(sharedMinio());
    const counter = { NODE_OPTIONS: `--require ${join(projectRoot, "bench/query-counter.cjs")}` };
    const statehouse = await start({ ...env, ...counter }, database);
    const store = (app: number, serial: number): Promise<unknown> =>
      storage.put(
        keyOf(app),
        smallState(serial, { a: { attributes: { id: "a", serial } } }, { lineage: `app ${app}` }),
      );
    const submit = (app: number, size: number): Promise<unknown> =>
      statehouse.api(`/plans?key=${keyOf(app)}`, {
        body: { format_version: "1.2", resource_changes: [entry("thing.a", { size: -1 }, { size })] },
      });
    const cookie = await signedInCookie(statehouse, "reviewer");

    await each(0, FEW, (app) => store(app, 1));
    await statehouse.sync();
    await each(0, FEW, (plan) => submit(plan, plan));
    const few = await costOfHome(statehouse, cookie);
    await each(FEW, manyPlans, (plan) => submit(plan % FEW, plan));
    const many = await costOfHome(statehouse, cookie);
    report({
      work: `The home page with ${counted(manyPlans)} open plans`,
      database,
      measured: `${inWords(many)}, which is ${times(many.ms / few.ms)}. With ${FEW}: ${inWords(few)}`,
      target: `As with ${FEW}, and at most ${MOST_QUERIES} queries`,
      met:
        many.queries <= Math.min(few.queries, MOST_QUERIES) &&
        many.bytes <= few.bytes * 1.05 &&
        many.ms <= few.ms * NOISE,
    });
    await statehouse.stop();
  }
});
