import { afterAll, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { notifications } from "@/lib/access/inbox/tables";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import { scrubTypedTextOf } from "@/lib/admin/typed-text/scrub";
import { describe } from "@/lib/insight/inbox/describe";
import { sourceOf } from "@/lib/platform/runtime/runtime";
import { setUpApplies } from "@/lib/review/attribution/testing";
import { commentOf } from "@/lib/review/change-sets/comment";
import { firstErrorsOf } from "@/lib/review/change-sets/first-errors";
import { getChangeSet } from "@/lib/review/change-sets/service";
import { getPlan } from "@/lib/review/plans/service";
import { bytesOf } from "@/lib/review/plans/testing";
import { refreshApp } from "@/lib/state/sync/refresh";
import { failSilentApplies, finishApply, reportProgress } from "./progress";
import { getPlanProgress, getSetProgress } from "./read-reports";
import { applies } from "./tables";

const { name: bucket, env } = await createBucket();
const app = await startRuntime(env, { jobs: false });
const { db } = app.runtime;
const [reviewer, operator] = [await app.person("reviewer"), await app.person("operator")];
await createWebhook(app.admin, { url: (await startReceiver()).url });
const { store, submit, approve, approved, notices, timeline } = setUpApplies(app, reviewer, bucket);

afterAll(() => app.close());

const progressOf = async (id, query = {}) =>
  (await getPlanProgress(reviewer, id, { offset: 0, limit: 50, ...query })).apply;
const writeSecret = (key, value) =>
  app.store.put(
    key,
    bytesOf({
      version: 4,
      serial: 2,
      lineage: key,
      resources: [],
      outputs: { made: { value, type: "string", sensitive: true } },
    }),
  );

test("progress is the job's alone, never goes back, and claims nothing once the job is silent", async () => {
  const { id, start } = await approved("live.tfstate");
  expect(await progressOf(id)).toBeNull();
  const apply = await start();
  const report = { sequence: 2, states: "dr", running: [{ change: 1, seconds: 70 }] };
  await expect(reportProgress(operator, apply.id, report)).rejects.toMatchObject({ status: 404 });
  await reportProgress(app.admin, apply.id, report);
  await reportProgress(app.admin, apply.id, { sequence: 1, states: "rw", running: [] });
  const { steps, counts } = await progressOf(id);
  expect(steps).toMatchObject([
    { key: "terraform_data.b", state: "running" },
    { key: "terraform_data.a", state: "done" },
  ]);
  expect([steps[0].seconds >= 70, counts.done]).toEqual([true, 1]);
  expect((await progressOf(id, { state: "done" })).steps).toHaveLength(1);

  await db.update(applies).set({ heardAt: new Date(0) });
  await failSilentApplies(app.runtime);
  expect(await progressOf(id)).toMatchObject({ state: "lost", complete: false, counts: { running: 0, unknown: 1 } });
  await finishApply(app.admin, apply.id, { exitCode: 0 });
  expect(await progressOf(id)).toMatchObject({ state: "succeeded", counts: { done: 2, unknown: 0 } });
});

test("errors are masked by the state that the apply wrote, told everywhere as text, and masked again later", async () => {
  const key = "failed.tfstate";
  await store(key, 1, { a: "1" });
  const { id, start } = await submit(key, key, undefined, "pull/1");
  await approve(id);
  const apply = await start({}, undefined, operator);
  await writeSecret(key, "made during apply");
  const summary = "<!channel> @all\0 made during apply, learned much later, Zk3vQ9xLp2Wm7RtY8uBn";
  const report = {
    exitCode: 1,
    errors: [
      { summary, address: "other.name", change: 1, file: "main.tf", line: 3 },
      { summary: "Two", change: 99 },
    ],
    errorCount: 30,
    progress: { sequence: 1, states: "wf", running: [] },
  };
  const first = "terraform_data.b: <!channel> @all (sensitive), learned much later, (sensitive)";
  for (const _time of [1, 2])
    expect(await finishApply(operator, apply.id, report)).toEqual({ state: "failed", firstError: first });
  expect(await progressOf(id)).toMatchObject({
    complete: true,
    errorCount: 30,
    errors: [{ key: "terraform_data.b", file: "main.tf", line: 3 }, { summary: "Two" }],
    counts: { failed: 1, waiting: 1 },
  });

  const setId = (await getPlan(app.admin, id)).plan.changeSetId;
  const told = async () => {
    const set = await getChangeSet(app.admin, setId);
    const firstErrors = await firstErrorsOf(db, set.members);
    const inbox = await describe(operator, await db.select().from(notifications));
    return [
      await timeline(id),
      (await notices(key)).at(-1).text,
      (await notices(key)).at(-1).data.error,
      inbox.findLast(({ kind, path }) => kind === "apply-failed" && path.includes(id)).excerpt,
      (await getSetProgress(reviewer, setId)).applies[0].firstError,
      commentOf(set, set.standing, { findings: [], firstErrors, publicUrl: "", url: "" }),
      JSON.stringify(await progressOf(id)),
    ];
  };
  for (const text of await told()) expect(text).toContain(first);
  expect((await told())[5]).toContain(`\`${first}\``);
  expect(JSON.stringify(await db.select().from(auditEntries))).not.toContain("learned much later");

  await writeSecret("other.tfstate", "learned much later");
  await refreshApp(app.runtime, sourceOf(app.runtime, await app.app(key)), "other.tfstate");
  await scrubTypedTextOf(app.runtime, (await app.app(key)).id);
  for (const text of await told()) expect(text).toContain("@all (sensitive), (sensitive), (sensitive)");
  expect((await told()).join()).not.toContain("learned much later");
});
