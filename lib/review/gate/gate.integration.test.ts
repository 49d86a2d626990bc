import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { asc, eq, sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fixture, projectRoot } from "@/e2e/harness/installation";
import { createBucket } from "@/e2e/harness/minio";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { waitFor } from "@/e2e/harness/tools";
import { auditEntries } from "@/lib/access/audit/tables";
import { deliveries } from "@/lib/access/notifications/tables";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import type { Context } from "@/lib/platform/runtime/context";
import { explainReview } from "@/lib/review/attribution/explain";
import { observeWrites } from "@/lib/review/attribution/observe";
import { reviewsOf } from "@/lib/review/attribution/tables";
import { getPlan } from "@/lib/review/plans/service";
import { planEvents } from "@/lib/review/plans/tables";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { submitReview } from "@/lib/review/plans/verdicts";
import { versions } from "@/lib/state/apps/tables";
import { clearanceOfFile } from "./clearance";
import { applyOfCredential } from "./credential";
import { failSilentApplies, finishApply, hearFrom } from "./progress";
import { type ApplyRequest, startApply } from "./start";
import { applies } from "./tables";

let app: TestRuntime;
let bucket: string;
let reviewer: Context;

type Inputs = Record<string, string>;
const identity = (name: string) => ({ mode: "managed", type: "terraform_data", name });
const attributes = (name: string, input?: string) => (input === undefined ? null : { id: name, input });

function store(key: string, serial: number, inputs: Inputs) {
  const resources = Object.entries(inputs).map(([name, input]) => ({
    ...identity(name),
    instances: [{ attributes: attributes(name, input) }],
  }));
  return app.store.put(key, Buffer.from(JSON.stringify({ version: 4, serial, lineage: key, outputs: {}, resources })));
}

function planJson(before: Inputs, after: Inputs) {
  const changes = Object.entries(after).map(([name, input]) => ({
    ...identity(name),
    address: `terraform_data.${name}`,
    change: {
      actions: [before[name] === input ? "no-op" : name in before ? "update" : "create"],
      before: attributes(name, before[name]),
      after: attributes(name, input),
    },
  }));
  return Buffer.from(JSON.stringify({ format_version: "1.2", resource_changes: changes }));
}

const BASE = { a: "1" };
const WANTED = { a: "2", b: "1" };
const digest = (text: string) => createHash("sha256").update(text).digest("hex");
const approve = (id: string, revision = 1) => submitReview(reviewer, id, { revision, verdict: "approve" });
const statusOf = async (id: string) => (await getPlan(app.admin, id)).standing.status;

async function submit(key: string, file = key, after: Inputs = WANTED, ref?: string) {
  const stamp = { sha256: digest(file), lineage: key, serial: 1 };
  const { plan } = await submitPlanByHint(app.admin, { key }, planJson(BASE, after), { ...stamp, ref });
  const start = (changes: Partial<ApplyRequest> = {}, json = planJson(BASE, after), context = app.admin) =>
    startApply(
      context,
      plan.id,
      { ...stamp, backend: "s3", bucket, key, workspace: "default", ...changes },
      async () => json,
    );
  return { id: plan.id, start };
}

async function approved(key: string) {
  await store(key, 1, BASE);
  const plan = await submit(key);
  await approve(plan.id);
  return plan;
}

async function historyOf(key: string) {
  await app.sync();
  const { db } = app.runtime;
  const { id } = await app.app(key);
  return db.select().from(versions).where(eq(versions.appId, id)).orderBy(asc(versions.position));
}

async function reviewsFor(key: string) {
  const ids = (await historyOf(key)).map(({ id }) => id);
  const reviews = await reviewsOf(app.runtime.db, ids);
  return ids.map((id) => reviews.get(id)!);
}

/** After the first version, which each test stores by hand. */
const outcomes = async (key: string) => (await reviewsFor(key)).slice(1).map(({ outcome }) => outcome);
const notices = async (key: string) =>
  (await app.runtime.db.select().from(deliveries).orderBy(deliveries.seq))
    .map(({ notice }) => notice)
    .filter((notice) => notice.app?.key === key);
const timeline = async (id: string) =>
  (await app.runtime.db.select().from(planEvents).where(eq(planEvents.planId, id))).map(({ text }) => text).join("\n");
const said = (id: string, words: string) => waitFor(words, async () => (await timeline(id)).includes(words), 20_000);

beforeAll(async () => {
  const created = await createBucket();
  bucket = created.name;
  for (const serial of [1, 2]) {
    await created.storage.put("old.tfstate", fixture(`estate/network/states/0${serial}.tfstate`));
  }
  app = await startRuntime(created.env);
  reviewer = await app.person("reviewer");
  await createWebhook(app.admin, { url: (await startReceiver()).url });
});
afterAll(() => app?.close());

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
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([["partly", "as-approved"], "failed"]);
    await finishApply(app.admin, id, { exitCode: 0 });
    expect(await statusOf(plan.id)).toBe("applied");
  });
});

describe("a write around the gate", () => {
  test("is recognised for every past plan of the sample estate", async () => {
    for (const name of ["network", "shop-prod", "shop-dev", "info"]) {
      const key = `${name}.tfstate`;
      const ids: string[] = [];
      for (const state of readdirSync(`${projectRoot}/fixtures/estate/${name}/states`).sort()) {
        const json = fixture(`estate/${name}/plans/${state.replace("tfstate", "plan.json")}`);
        ids.push((await submitPlanByHint(app.admin, { key }, json)).plan.id);
        await approve(ids.at(-1)!);
        await app.store.put(key, fixture(`estate/${name}/states/${state}`));
      }
      const expected = ids.map((planId) => ({ planId, outcome: "as-approved", aroundGate: true, differenceCount: 0 }));
      expect(await reviewsFor(key)).toMatchObject(expected);
      for (const id of ids) expect(await statusOf(id)).toBe("applied");
    }
  });

  test("is followed through its steps, and shows the values that differ", async () => {
    const key = "around.tfstate";
    const plan = await approved(key);
    await store(key, 2, { a: "2" });
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([["partly"], "stale"]);
    await store(key, 3, WANTED);
    await store(key, 4, { ...WANTED, c: "1" });
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([
      ["partly", "as-approved", "unreviewed"],
      "applied",
    ]);
    expect(await timeline(plan.id)).toContain("applied around the gate");

    await approved("edited.tfstate");
    await store("edited.tfstate", 2, { a: "7", b: "1" });
    const [, edited] = await reviewsFor("edited.tfstate");
    expect(await explainReview(reviewer, edited!.versionId)).toMatchObject({
      outcome: "differs",
      differences: [
        { address: "terraform_data.a", kind: "other-value", rows: [{ label: "input", before: "2", after: "7" }] },
      ],
    });
  });

  test("is unreviewed if its plan was not approved, or is not the approved one", async () => {
    await store("open.tfstate", 1, BASE);
    await submit("open.tfstate");
    await store("open.tfstate", 2, WANTED);
    const plan = await approved("other.tfstate");
    await store("other.tfstate", 2, { a: "1", z: "1" });
    expect([await outcomes("open.tfstate"), await outcomes("other.tfstate")]).toEqual([["unreviewed"], ["unreviewed"]]);
    expect(await statusOf(plan.id)).toBe("stale");
  });

  test("raises an alarm unless it predates Statehouse or changes nothing, and is audited once", async () => {
    expect((await reviewsFor("old.tfstate")).map(({ outcome }) => outcome)).toEqual([
      "before-statehouse",
      "before-statehouse",
    ]);
    expect(await notices("old.tfstate")).toEqual([]);

    const key = "hand.tfstate";
    await store(key, 1, BASE);
    await app.sync();
    await store(key, 2, BASE);
    expect([await outcomes(key), (await notices(key)).length]).toEqual([["unchanged"], 1]);
    await app.store.delete(key);
    await app.sync();
    await store(key, 2, BASE);
    expect(await outcomes(key)).toEqual(["unchanged", "unreviewed", "unreviewed"]);

    await observeWrites(app.runtime, await app.app(key), await historyOf(key));
    expect((await notices(key)).map(({ text }) => text)).toEqual([
      "Unreviewed write to hand (serial 1)",
      "The state of hand was deleted",
      "Unreviewed write to hand (serial 2)",
    ]);
    const entries = await app.runtime.db
      .select()
      .from(auditEntries)
      .where(eq(auditEntries.appKey, key))
      .orderBy(auditEntries.seq);
    expect(entries.map(({ action, details }) => `${action} ${JSON.parse(details).review}`)).toEqual([
      "state.write unreviewed",
      "state.write unchanged",
      "state.delete unreviewed",
      "state.write unreviewed",
    ]);
  });
});
