import { afterAll, beforeAll, expect, test } from "vitest";
import { seeing, startWithEstate } from "@/e2e/harness/estate";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { getActivity, listTimeline } from "./service";

let t: TestRuntime;

beforeAll(async () => {
  t = await startWithEstate();
});

afterAll(() => t.close());

test("the timeline pages through every write, and its chart counts the same ones", async () => {
  const all = (await listTimeline(t.admin, { limit: 100 })).items;
  expect(all).toHaveLength(17);
  const first = await listTimeline(t.admin, { limit: 10 });
  const rest = await listTimeline(t.admin, { limit: 10, cursor: first.next! });
  expect([...first.items, ...rest.items]).toEqual(all);
  const times = all.map(({ version }) => version.storedAt);
  const period = { from: times[12]!, to: times[2]! };
  const within = all.filter((_, index) => times[index]! >= period.from && times[index]! < period.to);
  expect((await listTimeline(t.admin, { ...period, limit: 100 })).items).toEqual(within);
  const count = async (...given: Parameters<typeof getActivity>) =>
    (await getActivity(...given)).bars.reduce((sum, bar) => sum + bar.writes, 0);
  expect(await count(t.admin, period)).toBe(within.length);
  expect([await count(t.admin, { app: "shop" }), await count(seeing(t, "info"), {})]).toEqual([9, 4]);
  expect((await listTimeline(seeing(t, "info"), { limit: 100 })).items).toHaveLength(4);
  await expect(getActivity(t.admin, { from: period.to, to: period.from })).rejects.toThrow("ends before");
});
