import { afterAll, beforeAll, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { entry } from "@/lib/core/diff/testing";
import { listAudit } from "@/lib/insight/audit/service";
import type { Context } from "@/lib/platform/runtime/context";
import { planSummary } from "@/lib/review/plans/json";
import { listPlans } from "@/lib/review/plans/list";
import { getPlan } from "@/lib/review/plans/service";
import { addDependency, listDependencies, removeDependency } from "./dependencies";
import { pipelineIn } from "./testing";

let house: TestRuntime;
let bucket: string;
let reviewer: Context;

beforeAll(async () => {
  const created = await createBucket();
  bucket = created.name;
  house = await startRuntime(created.env);
  reviewer = await house.person("reviewer");
});
afterAll(() => house?.close());

async function withNetwork(folder: string) {
  const ci = pipelineIn(folder, house, bucket);
  await ci.store("network", { size: 1, outputs: { host: "old" } });
  await house.sync();
  return ci;
}

const unit = (name: string, ...needs: string[]) => ({ unit: name, unitNeeds: needs.join("\n") });
const outOfOrder = { status: 409, code: "out-of-order" };

test("the gate applies in order whatever order the jobs come in, and a failure stops only what depends on it", async () => {
  const ci = await withNetwork("order");
  const app = await ci.submit("app", { size: 2 }, unit("app", "data"));
  const alone = await ci.submit("alone", { size: 2 });
  const data = await ci.submit("data", { size: 2, reads: ["network"] }, unit("data"));
  const network = await ci.submit("network", { size: 2 });
  const set = await ci.approve(reviewer);
  expect(set.plans.map(({ id, step }) => [id, step])).toEqual(
    [alone, network, data, app].map(({ plan }, index) => [plan.id, Math.max(0, index - 1)]),
  );
  await expect(app.apply()).rejects.toThrow("It comes after order/data and order/network");
  await network.apply();
  await data.apply(1);
  await expect(app.apply()).rejects.toMatchObject(outOfOrder);
  await alone.apply();

  const again = await ci.submit("data", { size: 2, reads: ["network"] }, unit("data"));
  await ci.approve(reviewer);
  await again.apply();
  await app.apply();
  expect(await ci.end()).toMatchObject({ status: "applied", canMerge: true });
});

test("a changed output is warned of, makes its readers stale, and an identical re-plan keeps its approval", async () => {
  const ci = await withNetwork("stale");
  const network = await ci.submit("network", { outputs: { host: "new" } });
  const reader = await ci.submit("reader", { size: 2, reads: ["network"] });
  const quiet = await ci.submit("quiet", { reads: ["network"] });
  const outsider = await ci.submit("outsider", { size: 2, reads: ["network"] }, { ref: undefined });
  const before = await ci.end();
  const warning = [{ plan: network.plan.id, outputs: ["host"] }];
  expect(before.plans.map(({ goesStale }) => goesStale)).toEqual([[], warning, warning]);
  await ci.approve(reviewer);
  await expect(quiet.apply()).rejects.toMatchObject(outOfOrder);
  await network.apply();

  expect(await ci.read()).toMatchObject({ status: "stale", canMerge: false });
  const { items } = await listPlans(house.admin, { status: "stale", q: "stale/" });
  expect(items.map(({ plan }) => plan.id).sort()).toEqual([reader, quiet, outsider].map(({ plan }) => plan.id).sort());
  await expect(reader.apply()).rejects.toThrow("stale/network has changed the output host since this was planned");
  const limited = {
    ...reviewer,
    actor: { ...reviewer.actor, role: null, grants: [{ pattern: "*/reader", role: "viewer" }] },
  };
  expect(JSON.stringify(planSummary(limited, await getPlan(limited, reader.plan.id)))).not.toMatch(/network|host/);

  expect((await reader.submitAgain()).standing.status).toBe("stale");
  await (await ci.submit("reader", { size: 2, reads: ["network"] })).apply();
  expect((await ci.submit("quiet", { size: 2, reads: ["network"] })).standing.status).toBe("open");
});

test("the audit log does not name a hidden app as the reason for a refusal", async () => {
  const ci = await withNetwork("refusals");
  const network = await ci.submit("network", { outputs: { host: "new" } });
  const reader = await ci.submit("reader", { size: 2, reads: ["network"] });
  await ci.approve(reviewer);
  await expect(reader.apply()).rejects.toThrow("It comes after refusals/network");
  await network.apply();
  await expect(reader.apply()).rejects.toThrow("refusals/network has changed the output host");

  const actor = { ...reviewer.actor, role: null, grants: [{ pattern: "refusals/reader", role: "viewer" }] };
  const { items } = await listAudit({ ...reviewer, actor }, { limit: 100 });
  expect(items.filter(({ outcome }) => outcome === "refused")).toHaveLength(2);
  expect(JSON.stringify(items)).not.toMatch(/network|host/);
});

test("a new output troubles only Terragrunt, whose mocks may have stood in for it", async () => {
  const ci = await withNetwork("added");
  await ci.submit("reader", { size: 2, reads: ["network"] });
  const mocked = await ci.submit("mocked", { size: 2 }, unit("mocked", "network"));
  const network = await ci.submit("network", { outputs: { host: "old", port: "443" } }, unit("network"));
  await ci.approve(reviewer);
  await network.apply();
  expect(await ci.statuses()).toEqual([
    ["network", "applied"],
    ["mocked", "stale"],
    ["reader", "approved"],
  ]);
  expect((await mocked.submitAgain()).standing.status).toBe("stale");
  expect((await ci.submit("mocked", { size: 2 }, unit("mocked", "network"))).standing.status).toBe("approved");
});

test("the gate reads the bucket, so a write that no pass has seen is in time to stop a reader", async () => {
  const ci = await withNetwork("direct");
  const reader = await ci.submit("reader", { size: 2, reads: ["network"] });
  await ci.approve(reviewer);
  await ci.store("network", { size: 1, outputs: {} });
  await expect(reader.apply()).rejects.toMatchObject({ code: "stale" });
});

test("a pass marks readers stale, and only when an output has changed", async () => {
  const ci = await withNetwork("pass");
  await ci.submit("reader", { size: 2, reads: ["network"] });
  await ci.store("network", { size: 5, outputs: { host: "old" } });
  await house.sync();
  expect(await ci.statuses()).toEqual([["reader", "open"]]);
  await ci.store("network", { size: 5, outputs: { host: "new" } });
  await house.sync();
  expect(await ci.statuses()).toEqual([["reader", "stale"]]);
});

test("a plan made before its upstream changed is stale on arrival", async () => {
  const ci = await withNetwork("late");
  await ci.submit("network", {}, unit("network"));
  const rest = { timestamp: new Date(Date.now() - 60_000).toISOString() };
  expect((await ci.submit("app", { size: 2, rest }, unit("app", "network"))).standing.status).toBe("stale");
});

test("order holds through an app that has no plan in the set", async () => {
  const ci = await withNetwork("through");
  await ci.submit("data", {}, { ...unit("data", "network"), ref: "pull/1" });
  const app = await ci.submit("app", { size: 2 }, unit("app", "data"));
  await ci.submit("network", { size: 2 }, unit("network"));
  await ci.approve(reviewer);
  await expect(app.apply()).rejects.toMatchObject(outOfOrder);
});

test("nothing goes ahead of an app whose file may be the one that failed", async () => {
  const ci = await withNetwork("lost");
  const app = await ci.submit("app", { size: 2 }, unit("app", "network"));
  const alone = await ci.submit("alone", { size: 2 }, unit("alone"));
  await ci.end({ failedFiles: 1 });
  await ci.approve(reviewer);
  await expect(app.apply()).rejects.toMatchObject(outOfOrder);
  await alone.apply();
});

test("apps that read each other wait for neither, and one that is destroyed goes last", async () => {
  const ci = await withNetwork("odd");
  await ci.store("b", { size: 1 });
  await house.sync();
  const a = await ci.submit("a", { size: 2, reads: ["b", "network"] });
  const b = await ci.submit("b", { size: 2, reads: ["a"] });
  const rest = { resource_changes: [entry("box.a", { size: 1 }, null)] };
  const network = await ci.submit("network", { outputs: {}, rest });
  await ci.approve(reviewer);
  await expect(network.apply()).rejects.toMatchObject(outOfOrder);
  for (const plan of [b, a, network]) await plan.apply();
});

test("an app that is destroyed goes after those whose state reads it, and those that go on reading it are named", async () => {
  const ci = await withNetwork("emptied");
  await ci.store("web", { size: 1, reads: ["network"] });
  await house.sync();
  const rest = { resource_changes: [entry("box.a", { size: 1 }, null)] };
  const web = await ci.submit("web", { rest });
  await ci.submit("network", { outputs: { host: "new" } });
  expect((await ci.read()).plans.flatMap(({ after, goesStale }) => [...after, ...goesStale])).toEqual([]);

  const network = await ci.submit("network", { outputs: {}, rest });
  await ci.submit("stays", { reads: ["network"] });
  const { plans } = await ci.approve(reviewer);
  expect(plans.map(({ app, needsDestroyed }) => [app.name, needsDestroyed])).toEqual([
    ["emptied/stays", [network.plan.id]],
    ["emptied/web", []],
    ["emptied/network", []],
  ]);
  await expect(network.apply()).rejects.toMatchObject(outOfOrder);
  for (const plan of [web, network]) await plan.apply();
});

test("an admin's dependency orders plans that are already open, until it is removed", async () => {
  const ci = await withNetwork("admin");
  const app = await ci.submit("app", { size: 2 });
  await ci.submit("network", { size: 2 });
  await ci.approve(reviewer);
  const pair = { app: "admin/app", after: "admin/network" };
  await expect(addDependency(reviewer, pair)).rejects.toMatchObject({ status: 403 });
  const { id } = await addDependency(house.admin, pair);
  await expect(addDependency(house.admin, pair)).rejects.toMatchObject({ code: "exists" });
  await expect(addDependency(house.admin, { app: pair.after, after: pair.app })).rejects.toMatchObject({
    code: "cycle",
  });
  await expect(app.apply()).rejects.toMatchObject(outOfOrder);

  const limited = {
    ...reviewer,
    actor: { ...reviewer.actor, role: null, grants: [{ pattern: pair.app, role: "viewer" }] },
  };
  expect(await listDependencies(limited)).toEqual([]);
  expect(await listDependencies(reviewer)).toContainEqual(expect.objectContaining({ id, origin: "admin" }));
  await removeDependency(house.admin, id);
  await app.apply();
});
