/** Terraform's writes through the HTTP backend: on a long history, and beside large uploads. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import { ADMIN_TOKEN, installationEnv, storeEstate } from "@/e2e/harness/installation";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime } from "@/e2e/harness/runtime";
import { buildEstate } from "@/lib/insight/estate/upkeep";
import { PATH_HEADER } from "@/lib/platform/http/headers";
import { handleBackendRequest } from "@/lib/server/routes/backend-protocol";
import { drainIndexQueue } from "@/lib/state/sync/indexer";
import { type Cost, costOf, poll } from "@/lib/state/sync/testing";
import { backendHeaders, lockOf, stateOf } from "@/lib/writes/backend/testing";
import { largePlan } from "./generate";
import { databases, median, report, samples, time, whileRunning } from "./measure";
import { start, untilIdle } from "./product";
import { counted, scaled, submitPlan } from "./scenario";

const described = ({ listings, entries, rows }: Cost): string =>
  `${listings} listings of ${entries} entries, ${rows} rows`;

test("one write on a long history", async () => {
  const bucket = await createBucket();
  const sizes = [scaled(300), scaled(3000)];
  const serials = new Map(sizes.map((size) => [size, size]));
  for (const size of sizes)
    for (let serial = 1; serial <= size; serial++)
      await bucket.storage.put(`long-${size}.tfstate`, Buffer.from(stateOf(serial)));
  for (const database of databases) {
    const env = await installationEnv({ ...bucket.env, STATEHOUSE_WRITABLE: `s3://${bucket.name}` }, database);
    const { runtime, close } = await startRuntime(env, { jobs: false });
    await poll(runtime);
    await buildEstate(runtime, "all");
    async function write(size: number): Promise<void> {
      serials.set(size, (serials.get(size) ?? 0) + 1);
      const body = stateOf(serials.get(size) ?? 0);
      const headers = { ...backendHeaders(ADMIN_TOKEN, body), [PATH_HEADER]: `/api/backend/long-${size}` };
      const request = new Request("http://127.0.0.1/", { method: "POST", body, headers });
      expect((await handleBackendRequest(runtime, request)).status).toBe(200);
      await drainIndexQueue(runtime);
      await buildEstate(runtime, "all");
    }
    const costs: Cost[] = [];
    for (const size of sizes) await write(size);
    for (const size of sizes) costs.push(await costOf(runtime, () => write(size)));
    const [short, long] = costs as [Cost, Cost];
    report({
      work: `One backend write, at ${sizes.map(counted).join(" and at ")} versions`,
      database,
      measured: `${described(short)}; ${described(long)}`,
      target: "the same",
      met: long.listings <= short.listings && long.entries <= short.entries && long.rows <= short.rows,
    });
    await close();
  }
});

function planOf(seed: string, bytes: number): Buffer {
  return largePlan(seed, Math.ceil((100 * bytes) / largePlan(seed, 100).length));
}

test("a write beside two large plans", async () => {
  const plans = ["first", "second"].map((seed) => planOf(seed, scaled(11e6)));
  for (const database of databases) {
    const bucket = await createBucket();
    await storeEstate(bucket.storage);
    const statehouse = await start({ ...bucket.env, STATEHOUSE_WRITABLE: `s3://${bucket.name}` }, database);
    await untilIdle(statehouse);
    let serial = 0;
    async function send(method: string, query: string, body: string): Promise<void> {
      const headers = backendHeaders(ADMIN_TOKEN, body);
      expect((await fetch(`${statehouse.url}/api/backend/live${query}`, { method, body, headers })).status).toBe(200);
    }
    async function apply(): Promise<void> {
      const id = `lock-${++serial}`;
      await send("LOCK", "", lockOf(id));
      await send("POST", `?ID=${id}`, stateOf(serial));
      await send("UNLOCK", "", lockOf(id));
    }
    const alone = median(await samples(5, apply));
    await sleep(500);
    const beside = await whileRunning(Promise.all(plans.map((plan) => submitPlan(statehouse, plan))), apply, 300);
    const slowest = Math.max(...beside);
    report({
      work: "A backend lock, write and unlock while two 11 MB plans are masked",
      database,
      measured: `${time(slowest)} the slowest of ${beside.length}; ${time(alone)} alone`,
      target: "1 s",
      met: slowest < 1000,
    });
    await statehouse.stop();
  }
});
