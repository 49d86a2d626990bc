import { afterAll, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime } from "@/e2e/harness/runtime";
import { notifications } from "@/lib/access/inbox/tables";
import { describe } from "@/lib/insight/inbox/describe";
import { BASE, digest, planJson, setUpApplies, WANTED } from "@/lib/review/attribution/testing";
import { clearanceOfFile } from "@/lib/review/gate/clearance";
import { finishApply } from "@/lib/review/gate/progress";
import { planSummary } from "./json";
import { getPlan } from "./service";
import { tellOfStalePlans } from "./tell-stale";
import { submitPlanByHint } from "./upload";

const { name: bucket, env } = await createBucket();
const t = await startRuntime(env);
const [author, reviewer] = [await t.person("reviewer", "author"), await t.person("reviewer")];
const { store, submit, approve, approved, historyOf } = setUpApplies(t, reviewer, bucket);

afterAll(() => t.close());

const causeOf = async (id: string) => planSummary(t.admin, await getPlan(t.admin, id)).staleBy;

test("a stale plan names the first write after its base, on its page, at the gate and to its author", async () => {
  const key = "overtaken.tfstate";
  const winner = await approved(key);
  const loser = await submit(key, "loser", { a: "3" });
  await approve(loser.id);
  const [own, unapproved] = [
    await submitPlanByHint(author, { key }, planJson(BASE, { a: "4" }), { title: "Mine" }),
    await submitPlanByHint(author, { key }, planJson(BASE, { a: "5" })),
  ];
  await approve(own.plan.id);
  expect(await causeOf(loser.id)).toBeNull();
  const { id } = await winner.start();
  await store(key, 2, WANTED);
  await finishApply(t.admin, id, { exitCode: 0 });
  await store(key, 3, { z: "1" });
  const history = await historyOf(key);
  const app = await t.app(key);
  const path = `/apps/${app.id}/diff?to=${history[1]!.id}`;

  const cause = { path, what: "Serial 2 was written", by: t.admin.actor.displayName, verified: true };
  expect([await causeOf(loser.id), await causeOf(unapproved.plan.id)]).toMatchObject([cause, cause]);
  expect(await causeOf(winner.id)).toBeNull();
  expect(await causeOf((await submit(key, "late")).id)).toMatchObject(cause);
  await expect(loser.start()).rejects.toMatchObject({ code: "stale", message: expect.stringContaining(path) });
  expect((await clearanceOfFile(t.admin, digest("loser"))).reasons.join()).toMatch(/Serial 2 was written by .* UTC/);

  await tellOfStalePlans(t.runtime, [{ app, written: history }]);
  const told = (await t.runtime.db.select().from(notifications)).filter(({ kind }) => kind === "stale");
  expect(await describe(author, told)).toMatchObject([
    { title: "Mine", path, excerpt: expect.stringContaining("Serial 2 was written by") },
  ]);
});
