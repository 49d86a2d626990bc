import { afterAll, beforeAll, expect, test } from "vitest";
import { startWithEstate, writeStates } from "@/e2e/harness/estate";
import { fixture } from "@/e2e/harness/installation";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { blameOf, historyOf, openBiography } from "./service";

let t: TestRuntime;

beforeAll(async () => {
  t = await startWithEstate();
});

afterAll(() => t.close());

async function story(app: string, key: string, version?: string) {
  const biography = await openBiography(t.admin, (await t.app(`${app}.tfstate`)).id, key, version);
  const { items } = await historyOf(t.runtime, biography, { limit: 100 });
  const blame = await blameOf(t.runtime, biography);
  return {
    ...{ key: biography.key, present: biography.present, items, blame },
    actions: items.map(({ action, version }) => `${version.serial} ${action}`),
    serials: Object.fromEntries(blame.map(({ label, version }) => [label, version?.serial])),
  };
}

test("a resource is followed through moves, and an attribute through shifts in its list", async () => {
  const thing = (address: string, size: number, ports: number[]) => resource(address, { id: "thing-one", size, ports });
  const usurper = resource("thing_e.a", { id: "thing-two" });
  const states = [
    [thing("thing_e.a", 1, [80])],
    [thing("thing_e.a", 2, [80])],
    [thing("module.m.thing_e.b", 2, [80])],
    [thing("module.m.thing_e.b", 2, [22, 80])],
    [thing("module.m.thing_e.b", 2, [22, 80]), usurper],
    [usurper],
  ];
  await writeStates(
    t,
    "story",
    ...states.map((resources, index) => stateOf({ lineage: "story", serial: index + 1 }, resources)),
  );
  await t.sync();
  const moved = await story("story", "module.m.thing_e.b");
  expect(moved.actions).toEqual(["6 delete", "4 update", "3 move", "2 update", "1 create"]);
  expect(moved.present).toBe(false);
  expect(moved.serials).toEqual({ id: 1, size: 2, "ports[0]": 4, "ports[1]": 1 });
  expect(moved.items[3]?.attributes).toMatchObject([{ label: "size", before: 1, after: 2 }]);
  expect((await story("story", "thing_e.a")).actions).toEqual(["5 create"]);
  const earlier = await story("story", "thing_e.a", moved.items[1]?.version.id);
  expect([earlier.key, earlier.present, earlier.actions.length]).toEqual(["module.m.thing_e.b", true, 4]);
  await expect(story("story", "thing_e.never")).rejects.toThrow("no resource at that address");
});

test("a rotated secret is blamed on its rotation, and stays masked", async () => {
  const { serials, items, blame } = await story("shop-prod", "module.shop.aws_ssm_parameter.payments_api_key");
  expect(serials.value).toBe(JSON.parse(fixture("estate/shop-prod/states/04.tfstate").toString()).serial);
  expect(serials.name).toBe(items.at(-1)?.version.serial);
  expect(JSON.stringify([items, blame])).not.toMatch(/CANARY|"digest":/);
});
