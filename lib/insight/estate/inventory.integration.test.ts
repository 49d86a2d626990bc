import { afterAll, beforeAll, expect, test } from "vitest";
import { seeing, startWithEstate } from "@/e2e/harness/estate";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { listUses, summariseUses } from "./inventory";

let t: TestRuntime;

beforeAll(async () => {
  t = await startWithEstate();
});

afterAll(() => t.close());

test("the inventory counts managed resources of visible apps", async () => {
  const { apps, resources, kinds } = summariseUses(await listUses(t.admin));
  expect([apps, resources]).toEqual([4, 47]);
  expect(kinds.terraform).toEqual([{ name: "1.15.5", apps: 4, resources: 47 }]);
  expect(kinds.module).toEqual([
    { name: "module.shop", apps: 2, resources: 29 },
    { name: "module.strap", apps: 1, resources: 5 },
  ]);
  expect(summariseUses(await listUses(seeing(t, "info")))).toMatchObject({ apps: 1, resources: 5 });
});
