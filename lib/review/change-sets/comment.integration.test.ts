import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { entry } from "@/lib/core/diff/testing";
import { plans } from "@/lib/review/plans/tables";
import { commentOf, descriptionOf, stateOf, withEarlierApplies } from "./comment";
import { getChangeSet } from "./service";
import { pipelineIn } from "./testing";

let house: TestRuntime;
let bucket: string;

beforeAll(async () => {
  const created = await createBucket();
  bucket = created.name;
  house = await startRuntime(created.env);
});
afterAll(() => house?.close());

async function toldOf(id: string) {
  const seen = await getChangeSet(house.admin, id);
  const [told, { standing }] = [withEarlierApplies(seen), seen];
  const comment = commentOf(told, standing, { findings: [], publicUrl: "", url: "" });
  return { state: stateOf(standing), description: descriptionOf(told, standing), comment };
}

test("a result that differs is not told as plainly applied, even once its app is planned again", async () => {
  const ci = pipelineIn("differs", house, bucket);
  const [a, b] = [await ci.submit("a", { size: 2 }), await ci.submit("b", { size: 2 })];
  await ci.approve(await house.person("reviewer"));
  for (const planned of [a, b]) await planned.apply();
  await ci.submit("b");
  const { id } = await ci.end();
  await house.admin.runtime.db.update(plans).set({ result: "differs" }).where(eq(plans.id, b.plan.id));
  const { description, comment } = await toldOf(id);
  expect(description).toMatch(/^Applied, but the result differs\. 2 apps/);
  expect(comment).toMatch(
    /^### Statehouse: Applied, but.*\/a`.*\[Applied\].*\/b`.*\[Applied, but the result differs\]/s,
  );
});

test("a result that differs is told while the rest is still to be applied", async () => {
  const ci = pipelineIn("partly", house, bucket);
  const first = await ci.submit("a", { size: 2 });
  await ci.submit("b", { size: 2 });
  await ci.approve(await house.person("reviewer", "second"));
  await first.apply();
  const { id } = await ci.end();
  await house.admin.runtime.db.update(plans).set({ result: "differs" }).where(eq(plans.id, first.plan.id));
  expect((await toldOf(id)).description).toMatch(/^Partly applied, but the result differs\. 2 apps/);
});

test("it warns of an app that is destroyed while another still reads it", async () => {
  const ci = pipelineIn("gone", house, bucket);
  await ci.submit("a", { rest: { resource_changes: [entry("box.a", { size: 1 }, null)] } });
  const { plan } = await ci.submit("b", { reads: ["a"] });
  expect((await toldOf(plan.changeSetId!)).comment).toContain(
    "gone/a is destroyed whole, but gone/b still depends on it",
  );
});

test("a red status gives the reason that it is red", async () => {
  const ci = pipelineIn("red", house, bucket);
  const { plan } = await ci.submit("a", { size: 2, rest: { errored: true } });
  expect(await toldOf(plan.changeSetId!)).toMatchObject({
    state: "failure",
    description: expect.stringMatching(/^Planning failed for red\/a/),
  });
});
