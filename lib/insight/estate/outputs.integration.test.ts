import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { seeing, startWithEstate, writeStates } from "@/e2e/harness/estate";
import { fixture } from "@/e2e/harness/installation";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import type { Context } from "@/lib/platform/runtime/context";
import { listOutputLinks, readersOfOutputs } from "./output-links";
import { remoteReader } from "./testing";

let t: TestRuntime;

beforeAll(async () => {
  t = await startWithEstate();
});

afterAll(() => t.close());

const links = async (context: Context) =>
  (await listOutputLinks(context)).map(({ consumer, producer, outdated }) => [consumer.name, producer?.name, outdated]);

test("consumers are linked to their producer, and are out of date once it changes what they hold", async () => {
  expect(await links(t.admin)).toEqual([
    ["shop-dev", "network", []],
    ["shop-prod", "network", []],
  ]);
  const state = JSON.parse(fixture("estate/network/states/04.tfstate").toString());
  state.serial++;
  state.outputs.vpn_shared_key.value = "CANARY-rotated-key";
  state.outputs.added = { value: "new", type: "string" };
  delete state.outputs.vpc_cidr;
  await writeStates(t, "network", Buffer.from(JSON.stringify(state)));
  await t.sync();
  expect((await links(t.admin))[0]).toEqual(["shop-dev", "network", ["vpc_cidr", "vpn_shared_key"]]);
});

test("hidden readers and producers are absent", async () => {
  const { id } = await t.app("network.tfstate");
  const readers = await readersOfOutputs(seeing(t, "network", "shop-dev"), id, ["vpc_id", "added"]);
  expect(readers.map(({ app, outputs }) => [app.name, outputs])).toEqual([["shop-dev", ["vpc_id"]]]);
  expect(await links(seeing(t, "shop-dev"))).toEqual([["shop-dev", undefined, []]]);
});

describe("what is claimed of a reader", () => {
  let house: TestRuntime;

  beforeAll(async () => {
    house = await startRuntime();
  });

  afterAll(() => house.close());

  function producing(values: Record<string, string>, serial = 1) {
    const outputs = Object.entries(values).map(([name, value]) => [name, { value, type: "string" }]);
    return smallState(serial, {}, { outputs: Object.fromEntries(outputs) });
  }

  async function read(name: string, outputs: Record<string, unknown>, defaults?: Record<string, unknown>) {
    const address = `${house.runtime.settings.url}/api/backend/${name}`;
    await writeStates(house, `${name}-reader`, remoteReader({ address }, outputs, defaults));
  }

  async function linkOf(name: string) {
    await house.sync();
    return (await listOutputLinks(house.admin)).find(({ consumer }) => consumer.name === `${name}-reader`);
  }

  test("nothing is up to date with a producer that is deleted or unreadable, until it is back", async () => {
    await writeStates(house, "gone", producing({ zone: "a" }));
    await read("gone", { zone: "a" });
    expect(await linkOf("gone")).toMatchObject({ status: "current" });
    await house.store.delete("gone.tfstate");
    expect(await linkOf("gone")).toMatchObject({ status: "no-state", producer: { name: "gone" } });
    await writeStates(house, "gone", Buffer.from('{"version": 4, "ser'));
    expect(await linkOf("gone")).toMatchObject({ status: "unchecked" });
    await writeStates(house, "gone", producing({ zone: "a" }, 2));
    expect(await linkOf("gone")).toMatchObject({ status: "current" });
    await writeStates(house, "gone-reader", Buffer.from('{"version": 4, "ser'));
    expect(await linkOf("gone")).toMatchObject({ status: "unchecked", problem: expect.stringContaining("Its own") });
  });

  test("a default is current until the producer publishes something else, or stops publishing", async () => {
    const defaults = {
      size: "small",
      zone: "z",
      ports: [80],
      limits: { cpu: 2 },
      api_token: "CANARY-plum-7731-violet",
    };
    await writeStates(house, "net", producing({ zone: "a" }));
    await read("net", { ...defaults, zone: "a" }, defaults);
    expect(await linkOf("net")).toMatchObject({ status: "current", outdated: [] });
    await writeStates(house, "net", producing({ size: "large" }, 2));
    expect(await linkOf("net")).toMatchObject({ status: "outdated", outdated: ["size", "zone"] });
  });

  test("a default that is partly masked is compared too", async () => {
    const defaults = { db: { host: "db", password: "CANARY-pear-9182-indigo" } };
    await writeStates(house, "db", producing({}));
    await read("db", defaults, defaults);
    expect((await linkOf("db"))?.status).toBe("current");
  });

  test.each([
    ["copy", { bucket: "other", key: "copy.tfstate" }],
    ["far", { address: "https://other.example/api/backend/far" }],
  ])("a target in no source needs a published value to be taken for %s", async (name, config) => {
    await writeStates(house, name, producing({ vpc: `${name}-ours` }));
    await writeStates(house, `${name}-reader`, remoteReader(config, { vpc: "theirs" }));
    expect(await linkOf(name)).toMatchObject({ producer: null });
    await writeStates(house, `${name}-reader`, remoteReader(config, { vpc: `${name}-ours` }));
    expect(await linkOf(name)).toMatchObject({ producer: { name }, assumed: true });
  });
});
