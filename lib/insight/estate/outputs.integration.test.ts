import { afterAll, beforeAll, expect, test } from "vitest";
import { seeing, startWithEstate, writeStates } from "@/e2e/harness/estate";
import { fixture } from "@/e2e/harness/installation";
import type { TestRuntime } from "@/e2e/harness/runtime";
import type { Context } from "@/lib/platform/runtime/context";
import { listOutputLinks, readersOfOutputs } from "./output-links";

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
