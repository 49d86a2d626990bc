/** What the benchmarks of single large things share. */
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import pLimit from "p-limit";
import { ADMIN_TOKEN, type DatabaseKind, fixture, storeEstate } from "@/e2e/harness/installation";
import { type Bucket, createBucket, sharedMinio } from "@/e2e/harness/minio";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { stateHistory } from "./generate";
import { timed } from "./measure";
import { type Shape, start, untilIdle } from "./product";

/** `BENCH_SCALE=0.1` tries a benchmark at a tenth of its size. */
export function scaled(count: number): number {
  return Math.ceil(count * Number(process.env.BENCH_SCALE ?? 1));
}

export const counted = (count: number): string => count.toLocaleString("en");

export interface Scenario {
  statehouse: Statehouse;
  bucket: Bucket;
}

/** A server that has read the sample estate, from a bucket that can be added to. */
export async function startScenario(database: DatabaseKind): Promise<Scenario> {
  const bucket = await createBucket(sharedMinio());
  await storeEstate(bucket.storage);
  const statehouse = await start(bucket.env, database);
  await untilIdle(statehouse);
  return { statehouse, bucket };
}

/** Stores the apps `<name>-0.tfstate` and so on. Gives the bytes stored. */
export async function addApps(bucket: Bucket, name: string, shape: Shape): Promise<number> {
  let bytes = 0;
  await pLimit(16).map(Array(shape.apps).keys(), async (app) => {
    for (const state of stateHistory(`${name} ${app}`, shape)) {
      bytes += state.length;
      await bucket.storage.put(`${name}-${app}.tfstate`, state);
    }
  });
  return bytes;
}

export function timeSync(statehouse: Statehouse): Promise<number> {
  return timed(async () => {
    await statehouse.api("/sync", { method: "POST" });
    await untilIdle(statehouse, 40);
  });
}

export const samplePlan = fixture("estate/shop-prod/plans/pending-1.plan.json");

/** Submits it for the sample estate's shop-prod. Gives the path of its page. */
export async function submitPlan(statehouse: Statehouse, plan: Buffer): Promise<string> {
  const url = `${statehouse.url}/api/v1/apps/${await statehouse.appId("shop-prod.tfstate")}/plans`;
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" };
  // `fetch` copies a body first, which would stall this process and be counted against the pages that it is timing.
  const [response] = await once(request(url, { method: "POST", headers }).end(plan), "response");
  const { id, error } = (await json(response)) as { id?: string; error?: unknown };
  if (!id) throw new Error(`The plan was refused: ${JSON.stringify(error)}`);
  return `/plans/${id}`;
}
