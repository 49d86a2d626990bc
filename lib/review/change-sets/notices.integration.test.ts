import { afterAll, beforeAll, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { deliveries } from "@/lib/access/notifications/tables";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import { entry } from "@/lib/core/diff/testing";
import type { Context } from "@/lib/platform/runtime/context";
import { changeSetNews } from "@/lib/review/membership/tables";
import { announceDue } from "./announce";
import { commitHash, pipelineIn } from "./testing";

let house: TestRuntime;
let bucket: string;
let reviewer: Context;

beforeAll(async () => {
  const created = await createBucket();
  bucket = created.name;
  house = await startRuntime(created.env, { jobs: false });
  reviewer = await house.person("reviewer");
});
afterAll(() => house?.close());

async function listen(appPattern: string) {
  const { id } = await createWebhook(house.admin, { url: (await startReceiver()).url, appPattern });
  return async () => {
    await announceDue(house.runtime);
    const rows = await house.runtime.db.select().from(deliveries).orderBy(deliveries.seq);
    return rows.filter(({ webhookId }) => webhookId === id).map(({ notice }) => notice);
  };
}

const timePasses = () => house.runtime.db.update(changeSetNews).set({ dueAt: new Date(0) });

test("a set sends one message for each event, about the apps that each webhook covers", async () => {
  const [all, onlyDev] = [await listen("told/*"), await listen("told/dev")];
  const ci = pipelineIn("told", house, bucket);
  const meta = { batch: true, title: "Tag everything" };
  const drop = { resource_changes: [entry("aws_db_instance.main", { id: "main" }, null)] };
  const plans = [
    await ci.submit("dev", { size: 2 }, meta),
    await ci.submit("prod", { size: 2, rest: drop }, meta),
    await ci.submit("quiet", {}, meta),
  ];
  expect(await all()).toEqual([]);
  const { id } = await ci.end();
  expect(await all()).toMatchObject([
    {
      event: "review-wanted",
      path: `/change-sets/${id}`,
      text: "Review wanted for 2 apps: Tag everything (#7). In told/dev and told/prod: 0 to add, 1 to change, 1 to destroy. 1 high finding: data-loss at aws_db_instance.main in told/prod",
      data: { changeSetId: id, change: 1, destroy: 1, highFindings: 1 },
    },
  ]);

  ci.origin.commit = commitHash("only a comment");
  for (const plan of plans) await plan.submitAgain();
  await timePasses();
  expect(await all()).toHaveLength(1);

  await ci.approve(reviewer);
  for (const plan of plans) {
    await plan.apply();
    await all();
  }
  const events = ["review-wanted", "verdict", "applied"];
  expect((await all()).map(({ event, data }) => [event, data?.apps?.length])).toEqual(
    events.map((event) => [event, 2]),
  );
  const ofDev = await onlyDev();
  expect(ofDev.map(({ event, data }) => [event, data?.planId])).toEqual(
    events.map((event) => [event, plans[0].plan.id]),
  );
  expect(JSON.stringify(ofDev)).not.toContain("prod");
});

test("a pipeline that never says it is complete is told of all the same, and empty plans never are", async () => {
  const heard = await listen("lone/*");
  const ci = pipelineIn("lone", house, bucket);
  await ci.submit("quiet");
  await timePasses();
  expect(await heard()).toEqual([]);
  const { plan } = await ci.submit("a", { size: 2 });
  await timePasses();
  expect(await heard()).toMatchObject([{ event: "review-wanted", data: { planId: plan.id, revision: 1 } }]);
});
