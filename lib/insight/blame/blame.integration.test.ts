import { afterAll, beforeAll, expect, test } from "vitest";
import { startWithEstate, writeStates } from "@/e2e/harness/estate";
import { fixture } from "@/e2e/harness/installation";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { compareVersions } from "@/lib/state/browse/compare";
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

test("objects that shift down a list keep their own histories", async () => {
  const counted = (serial: number, ...ids: string[]) =>
    stateOf(
      { lineage: "shift", serial },
      ids.map((id, index) => resource(`thing.n[${index}]`, { id })),
    );
  const states = [counted(1, "one", "two"), counted(2, "one", "two", "three"), counted(3, "two", "three")];
  await writeStates(t, "shift", ...states);
  await t.sync();
  expect((await story("shift", "thing.n[0]")).actions).toEqual(["3 move", "1 create"]);
  const last = await story("shift", "thing.n[2]");
  expect(last).toMatchObject({ key: "thing.n[1]", present: true, actions: ["3 move", "2 create"], serials: { id: 2 } });
});

test.each(["deleted", "emptied"])("nothing is carried across a state that was %s", async (name) => {
  const kept = resource("thing.kept", { id: `${name}-same`, size: 1 });
  await writeStates(
    t,
    name,
    stateOf({ lineage: "old", serial: 7 }, [kept, resource("thing.lost", { id: `${name}-lost` })]),
  );
  await (name === "deleted" ? t.store.delete(`${name}.tfstate`) : writeStates(t, name, Buffer.alloc(0)));
  await writeStates(t, name, stateOf({ lineage: "new", serial: 1 }, [kept]));
  await t.sync();
  const again = await story(name, "thing.kept");
  expect(again.serials).toEqual({ id: 1, size: 1 });
  expect(again.actions).toEqual(["1 create", "null delete", "7 create"]);
  expect(again.items[0]?.version.counts).toMatchObject({ add: 1, change: 0, destroy: 0 });
  expect(await story(name, "thing.lost")).toMatchObject({ present: false, actions: ["null delete", "7 create"] });
  const { changes } = await compareVersions(t.admin, (await t.app(`${name}.tfstate`)).id, {});
  expect(changes).toMatchObject([{ action: "create", address: "thing.kept" }]);
});
