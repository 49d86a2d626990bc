import { Piscina } from "piscina";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { isUrgent, isUrgentPath, urgently } from "@/lib/platform/process/urgency";
import { withinMemory } from "@/lib/state/sync/memory-budget";
import { backendTasks } from "@/lib/writes/backend/tasks";

let house: TestRuntime;
beforeAll(async () => {
  house = await startRuntime({}, { jobs: false });
});
afterAll(() => house.close());

test("the backend and the gate are urgent, and pages and uploads are not", () => {
  const urgent = ["backend/team/shop?ID=1", "v1/plans/p/apply?sha256=1", "v1/plans/p/pass", "v1/applies/a/heartbeat"];
  const others = ["v1/plans", "v1/plans/p/revisions", "v1/apps/a/plans?title=/apply", "v1/applies/versions/v"];
  expect([...urgent, ...others].filter((path) => isUrgentPath(`/api/${path}`))).toEqual(urgent);
});

test("what urgent work leaves running is not urgent", async () => {
  const { later } = await urgently(async () => ({ later: new Promise(setImmediate).then(isUrgent) }));
  expect(await later).toBe(false);
});

test("an urgent query does not wait for those that are queued", async () => {
  const { pool } = house.runtime;
  const held = await Promise.all(Array.from({ length: pool.options.max }, () => pool.connect()));
  const order: string[] = [];
  const ask = (name: string) => pool.query("select 1").then(() => order.push(name));
  const pages = Array.from({ length: 5 }, () => ask("page"));
  await expect.poll(() => pool.waitingCount).toBe(5);
  const urgent = Promise.all([urgently(() => ask("urgent")), urgently(() => ask("urgent"))]);
  // PostgreSQL has connections to spare. The embedded database has only its next turn to give.
  if (held.length > 1) await urgent;
  for (const client of held) client.release();
  await Promise.all([...pages, urgent]);
  expect(order.slice(0, 3)).toEqual(["urgent", "urgent", "page"]);
});

test("an urgent task runs in another thread than people's tasks", async () => {
  const { workers } = house.runtime;
  const ask = () => workers.run(backendTasks.readStateFacts, Buffer.from('{"version":4,"serial":7}'));
  const posted = vi.spyOn(Piscina.prototype, "run");
  expect([await ask(), await urgently(ask)]).toMatchObject([{ serial: 7 }, { serial: 7 }]);
  expect(new Set(posted.mock.contexts).size).toBe(2);
  posted.mockRestore();
});

test("an urgent large file does not wait for the one that sync holds", async () => {
  let release = () => {};
  const held = withinMemory(house.runtime, 50e6, () => new Promise<void>((resolve) => (release = resolve)));
  expect(await urgently(() => withinMemory(house.runtime, 50e6, async () => "read"))).toBe("read");
  release();
  await held;
});
