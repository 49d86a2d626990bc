import { afterAll, beforeAll, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { compareKeys } from "@/lib/platform/storage/port/key-order";
import type { StoredVersion } from "@/lib/platform/storage/port/storage";
import { getSyncStatus } from "./service";
import { costOf, poll } from "./testing";
import { watchApps } from "./watch";

let house: TestRuntime;
/** Listed beside what the store holds. Storing thousands would take seconds. */
const logs: StoredVersion[] = [];

function addLogs(count: number) {
  for (let n = logs.length, end = n + count; n < end; n++) {
    const key = `logs/2026-01-02-${n}-9F${n.toString(16)}`;
    logs.push({ key, versionId: "1", deleted: false, etag: "e", size: 90, storedAt: new Date(n * 1000) });
  }
}

beforeAll(async () => {
  house = await startRuntime({}, { jobs: false });
  for (const name of ["listHeads", "listVersions"] as const) {
    const list = house.store[name].bind(house.store);
    house.store[name] = async function* (prefix, size) {
      const found = logs.filter(({ key }) => key.startsWith(prefix));
      for await (const page of list(prefix, size)) found.push(...page);
      yield found.sort((a, b) => compareKeys(a.key, b.key));
    };
  }
});
afterAll(() => house.close());

const appKeys = async () =>
  (await house.runtime.pool.query("select key from apps order by key")).rows.map(({ key }) => key);

async function pollUntilIdle(options = {}) {
  await poll(house.runtime, options);
  const owed = "select from sources where passes_requested > passes_done";
  while ((await house.runtime.pool.query(owed)).rowCount) await poll(house.runtime);
}

test("thousands of logs are sampled, and states with unusual keys among them are found", async () => {
  addLogs(4000);
  const states = ["logs/terraform", "prod/state.json", "shop.tfstate"];
  for (const key of states) await house.store.put(key, smallState(1));
  await house.runtime.pool.query("update sources set full_requested = true");
  const { downloads } = await costOf(house.runtime, () => poll(house.runtime));
  expect(await appKeys()).toEqual(states);
  expect(downloads).toBeLessThan(120);
  await pollUntilIdle();
});

test("a pass over known and new logs downloads none, and loads no ignored key", async () => {
  addLogs(1000);
  const { downloads, rows, listings } = await costOf(house.runtime, () => poll(house.runtime));
  expect([downloads, listings]).toEqual([0, 1]);
  expect(rows).toBeLessThan(30);
});

test("a write to an app is found without listing the logs", async () => {
  await house.store.put("shop.tfstate", smallState(2));
  await house.store.put("logs/terraform", smallState(2));
  const before = await Promise.all([house.app("shop.tfstate"), house.app("logs/terraform")]);
  const { entries } = await costOf(house.runtime, () => watchApps(house.runtime, house.runtime.sources[0]!));
  expect(entries).toBeLessThan(20);
  for (const { key, headId } of before) expect((await house.app(key)).headId).not.toBe(headId);
});

test("a state that is named like the logs is found by its lock", async () => {
  await house.store.put("logs/2026-01-02-1-1", smallState(1));
  await house.store.put("logs/2026-01-02-1-1.tflock", Buffer.from("{}"));
  await poll(house.runtime);
  expect(await appKeys()).toContain("logs/2026-01-02-1-1");
});

function listOnly(name: (n: number) => string) {
  logs.length = 0;
  for (let n = 0; n < 150; n++)
    logs.push({ key: name(n), versionId: "1", deleted: false, etag: "e", size: 90, storedAt: new Date(0) });
}

const warning = async () => (await getSyncStatus(house.admin)).sources[0].warning;

test("without a lock it is found by the hourly pass, and until then the source says what was not checked", async () => {
  listOnly((n) => `runs/2026-01-02-${n}`);
  await house.store.put("runs/2026-01-02-999", smallState(1));
  await pollUntilIdle();
  expect(await warning()).toMatch(/^Not checked for state: 51 objects .* such as runs\//);
  await pollUntilIdle({ full: true });
  expect(await appKeys()).toContain("runs/2026-01-02-999");
  expect(await warning()).toBeNull();
});

test("a state among other objects that are named by ids is found before sync is idle", async () => {
  listOnly((n) => `tenants/${n}.json`);
  await house.store.put("tenants/998.json", smallState(1));
  await pollUntilIdle();
  expect(await appKeys()).toContain("tenants/998.json");
  expect(await warning()).toBeNull();
});
