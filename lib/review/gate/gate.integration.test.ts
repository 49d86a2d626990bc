import { and, eq, sql } from "drizzle-orm";
import { afterAll, describe, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime } from "@/e2e/harness/runtime";
import { waitFor } from "@/e2e/harness/tools";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import { getHistory } from "@/lib/review/attribution/history";
import { BASE, digest, planJson, setUpApplies, WANTED } from "@/lib/review/attribution/testing";
import { getPlan } from "@/lib/review/plans/service";
import { submitReview } from "@/lib/review/plans/verdicts";
import { writerOf } from "@/lib/state/browse/version-json";
import { clearanceOfFile } from "./clearance";
import { applyOfCredential } from "./credential";
import { failSilentApplies, finishApply, hearFrom } from "./progress";
import { applies } from "./tables";

const { name: bucket, env } = await createBucket();
const app = await startRuntime(env);
const reviewer = await app.person("reviewer");
await createWebhook(app.admin, { url: (await startReceiver()).url });
const { store, submit, approve, approved, statusOf, outcomes, notices, timeline } = setUpApplies(app, reviewer, bucket);

afterAll(() => app.close());

const said = (id, words) => waitFor(words, async () => (await timeline(id)).includes(words), 20_000);
const resultOf = async (id) => (await getPlan(app.admin, id)).plan.result;

describe("the gate", () => {
  test("refuses whatever is not the approved file, meaning, backend and state, and spends nothing", async () => {
    const key = "checks.tfstate";
    await store(key, 1, BASE);
    const { id, start } = await submit(key);
    await expect(start()).rejects.toMatchObject({ status: 409, code: "open" });
    await approve(id);
    await expect(start({}, undefined, reviewer)).rejects.toMatchObject({ status: 403 });
    await expect(start({ sha256: digest("another") })).rejects.toMatchObject({ code: "other-file" });
    await expect(start({}, planJson(BASE, { a: "3" }))).rejects.toMatchObject({ code: "other-meaning" });
    await expect(start({ serial: 2 })).rejects.toMatchObject({ code: "stale" });
    for (const elsewhere of [
      { key: "x" },
      { bucket: "x" },
      { workspace: "x" },
      { backend: "local" },
      { backend: "http" },
    ]) {
      await expect(start(elsewhere)).rejects.toMatchObject({ code: "wrong-backend" });
    }
    expect(await statusOf(id)).toBe("approved");
    // The same serial and lineage would satisfy Terraform, and no sync has run since.
    await store(key, 1, { a: "other" });
    await expect(start()).rejects.toMatchObject({ code: "stale" });
  });

  test("accepts the file of an identical re-plan, and not one that a later revision replaced", async () => {
    const key = "replan.tfstate";
    await store(key, 1, BASE);
    const replaced = await submit(key, "first", { a: "9" }, "main");
    const approvedFile = await submit(key, "second", WANTED, "main");
    await approve(replaced.id, 2);
    await submit(key, "third", WANTED, "main");
    const statuses = ["first", "second", "third"].map(
      async (file) => (await clearanceOfFile(app.admin, digest(file))).status,
    );
    expect(await Promise.all(statuses)).toEqual(["superseded", "approved", "approved"]);
    await expect(replaced.start()).rejects.toMatchObject({ code: "other-file" });
    expect(await approvedFile.start()).toMatchObject({ revision: 3, approvers: ["reviewer@example.com"] });
  });

  test("a request for changes on one plan of a file outweighs an approval on another", async () => {
    const { start } = await approved("twice.tfstate");
    const twin = await submit("twice.tfstate");
    await submitReview(reviewer, twin.id, { revision: 1, verdict: "request-changes" });
    expect((await clearanceOfFile(app.admin, digest("twice.tfstate"))).status).toBe("changes-requested");
    await expect(start()).rejects.toMatchObject({ code: "changes-requested" });
  });

  test("lets one of many racing jobs through, whichever plan of the app they hold", async () => {
    const key = "race.tfstate";
    const [one, other] = [await approved(key), await submit(key, "rival")];
    await approve(other.id);
    const results = await Promise.allSettled([one, other, one, other, one, one].map(({ start }) => start()));
    const refusals = results.flatMap((result) => (result.status === "rejected" ? [result.reason.status] : []));
    expect(refusals).toEqual([409, 409, 409, 409, 409]);
    expect([await statusOf(one.id), await statusOf(other.id)].sort()).toEqual(["applying", "approved"]);
  });

  test("an apply's own writes are partly applied, then as approved, and its credential ends with it", async () => {
    const key = "steps.tfstate";
    const plan = await approved(key);
    const { id, credential } = await plan.start();
    expect((await applyOfCredential(app.runtime, credential))?.apply.appId).toBe((await app.app(key)).id);
    await store(key, 2, { a: "2" });
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([["partly"], "applying"]);
    await store(key, 3, WANTED);
    await expect(finishApply(reviewer, id, { exitCode: 1 })).rejects.toMatchObject({ status: 404 });
    await finishApply(app.admin, id, { exitCode: 0 });
    expect(await finishApply(app.admin, id, { exitCode: 1 })).toEqual({ state: "succeeded" });
    await store(key, 4, { ...WANTED, c: "1" });
    expect(await outcomes(key)).toEqual(["partly", "as-approved", "unreviewed"]);
    expect(await statusOf(plan.id)).toBe("applied");
    expect(await applyOfCredential(app.runtime, credential)).toBeUndefined();
    expect((await notices(key)).filter(({ event }) => event === "applied")).toHaveLength(1);
    await said(plan.id, "(serial 3) matches the plan");
    expect(await resultOf(plan.id)).toBe("as-approved");
  });

  test("a success that leaves part of the plan out differs from it", async () => {
    const key = "short.tfstate";
    const plan = await approved(key);
    const { id } = await plan.start();
    await store(key, 2, { a: "2" });
    expect(await outcomes(key)).toEqual(["partly"]);
    await finishApply(app.admin, id, { exitCode: 0 });
    await said(plan.id, "differs from the plan in 1 place");
    expect(await outcomes(key)).toEqual(["differs"]);
    expect(await resultOf(plan.id)).toBe("differs");
    expect((await notices(key)).at(-1)?.text).toContain("differs from its approved plan");
  });

  test("a silent job fails its plan, yet what it goes on to write and report still counts", async () => {
    const key = "silent.tfstate";
    const plan = await approved(key);
    const { id } = await plan.start();
    const { db } = app.runtime;
    const fallSilent = () =>
      db.update(applies).set({ heardAt: sql`now() - interval '1 hour'` }).where(eq(applies.id, id));
    await hearFrom(app.admin, id);
    await failSilentApplies(app.runtime);
    expect(await statusOf(plan.id)).toBe("applying");
    await fallSilent();
    await failSilentApplies(app.runtime);
    await expect(plan.start()).rejects.toMatchObject({ code: "failed" });
    app.runtime.jobs.wake("applies");
    await waitFor(
      "the bucket to be read",
      async () => (await db.select().from(applies).where(eq(applies.id, id)))[0]?.bounded,
    );
    await store(key, 2, { a: "2" });
    await store(key, 3, WANTED);
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([["partly", "apply-failed"], "failed"]);
    await finishApply(app.admin, id, { exitCode: 0 });
    await said(plan.id, "(serial 3) matches the plan");
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([["partly", "as-approved"], "applied"]);
  });

  test("a silent job is credited with what it wrote, and not with what another run finishes", async () => {
    const key = "finished-by-hand.tfstate";
    const { id } = await (await approved(key)).start();
    const { db, sources } = app.runtime;
    const storeAs = async (who: string, serial: number, inputs) => {
      const { lock } = await sources[0].locks.take(key, newLock({ operation: "OperationTypeApply", info: "", who }));
      await store(key, serial, inputs);
      await lock.release();
    };
    await storeAs("root@runner", 2, { a: "2" });
    await db.update(applies).set({ heardAt: sql`now() - interval '1 hour'` }).where(eq(applies.id, id));
    await failSilentApplies(app.runtime);
    app.runtime.jobs.wake("applies");
    await waitFor("the bucket to be read", () =>
      db.$count(applies, and(eq(applies.id, id), eq(applies.bounded, true))),
    );
    await storeAs("operator@laptop", 3, WANTED);
    expect(await outcomes(key)).toEqual(["partly", "unreviewed"]);
    const { items } = await getHistory(app.admin, (await app.app(key)).id, undefined);
    expect(items.slice(0, 2).map(writerOf)).toMatchObject([
      { who: "operator@laptop", verified: false },
      { who: app.admin.actor.displayName, verified: true },
    ]);
  });

  test("a snapshot that held the whole plan is not as approved once its apply has failed", async () => {
    const key = "snapshot.tfstate";
    const plan = await approved(key);
    const { id } = await plan.start();
    await store(key, 2, WANTED);
    expect(await outcomes(key)).toEqual(["as-approved"]);
    await store(key, 3, WANTED, "b");
    await finishApply(app.admin, id, { exitCode: 1 });
    await said(plan.id, "holds part of the plan");
    expect(await outcomes(key)).toEqual(["apply-failed", "partly"]);
  });

  test("a success that stored nothing does not pass for applied as approved", async () => {
    const plan = await approved("nothing.tfstate");
    await finishApply(app.admin, (await plan.start()).id, { exitCode: 0 });
    await said(plan.id, "No new state reached this app");
    expect(await resultOf(plan.id)).toBe("no-state");
  });

  test("an apply that never began gives the approval back, and is not charged with the lock holder's write", async () => {
    const key = "locked.tfstate";
    const plan = await approved(key);
    const blocked = await plan.start();
    expect(await finishApply(app.admin, blocked.id, { exitCode: 1, notRun: "locked" })).toEqual({ state: "not-run" });
    expect(await statusOf(plan.id)).toBe("approved");
    expect(await applyOfCredential(app.runtime, blocked.credential)).toBeUndefined();

    const waiting = await plan.start();
    expect(await finishApply(app.admin, blocked.id, { exitCode: 0 })).toEqual({ state: "not-run" });
    await store(key, 2, { a: "the holder's" });
    await app.sync();
    await finishApply(app.admin, waiting.id, { exitCode: 1, notRun: "stale" });
    expect(await statusOf(plan.id)).toBe("stale");
    await waitFor("the write to be judged again", async () => (await outcomes(key))[0] === "unreviewed");
  });

  test("a file is not called approved after a write that sync has yet to see", async () => {
    const key = "direct.tfstate";
    await approved(key);
    await store(key, 2, { a: "other" });
    expect((await clearanceOfFile(app.admin, digest(key))).status).toBe("stale");
  });
});
