/** The audit page, as the number of apps in the log grows. */
import { join } from "node:path";
import { test } from "@playwright/test";
import pLimit from "p-limit";
import { projectRoot } from "@/e2e/harness/installation";
import { createBucket, sharedMinio } from "@/e2e/harness/minio";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { smallState } from "@/e2e/harness/states";
import { databases, median, report, samples, time, times } from "./measure";
import { getPage, keyOf, signedInCookie, start } from "./product";
import { counted, scaled, timeSync } from "./scenario";

const FEW = 50;
const MOST_QUERIES = 12;
/** Two medians of one page differ by about this much. */
const NOISE = 1.25;

interface Cost {
  queries: number;
  bytes: number;
  ms: number;
}

async function costOfAudit(statehouse: Statehouse, cookie: string): Promise<Cost> {
  const open = (): Promise<string> => getPage(statehouse, "/audit", cookie);
  await samples(20, open);
  const bytes = Buffer.byteLength(await open());
  const { length: queries } = await (await fetch(`${statehouse.url}/_queries`)).json();
  return { queries, bytes, ms: median(await samples(30, open)) };
}

function inWords({ queries, bytes, ms }: Cost): string {
  return `${Math.round(bytes / 1000)} kB, ${queries} queries, ${time(ms)}`;
}

test("the audit page", async () => {
  const size = Math.max(FEW, scaled(5000));
  for (const database of databases) {
    const { env, storage } = await createBucket(sharedMinio());
    const counter = { NODE_OPTIONS: `--require ${join(projectRoot, "bench/query-counter.cjs")}` };
    const statehouse = await start({ ...env, ...counter }, database);
    const cookie = await signedInCookie(statehouse, "reviewer");
    const costs: Cost[] = [];
    for (const [from, to] of [
      [0, FEW],
      [FEW, size],
    ] as const) {
      await pLimit(16).map(Array(to - from).keys(), (offset) =>
        storage.put(keyOf(from + offset), smallState(1, { a: { attributes: { id: `app ${from + offset}` } } })),
      );
      await timeSync(statehouse);
      costs.push(await costOfAudit(statehouse, cookie));
    }
    await statehouse.stop();
    const [few, many] = costs as [Cost, Cost];
    report({
      work: `The audit page with ${counted(size)} apps`,
      database,
      measured: `${inWords(many)}, which is ${times(many.ms / few.ms)}. With ${FEW}: ${inWords(few)}`,
      target: `As with ${FEW}, and at most ${MOST_QUERIES} queries`,
      met:
        many.bytes <= few.bytes * 1.05 &&
        many.queries <= Math.min(few.queries, MOST_QUERIES) &&
        many.ms <= few.ms * NOISE,
    });
  }
});
