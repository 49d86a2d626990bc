import { readdirSync } from "node:fs";
import { eq } from "drizzle-orm";
import { afterAll, describe, expect, test } from "vitest";
import { fixture, projectRoot } from "@/e2e/harness/installation";
import { createBucket } from "@/e2e/harness/minio";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import { getPlan } from "@/lib/review/plans/service";
import { bytesOf, planOf } from "@/lib/review/plans/testing";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { explainReview } from "./explain";
import { observeWrites } from "./observe";
import { BASE, setUpApplies, WANTED } from "./testing";

const { name: bucket, env, storage } = await createBucket();
for (const serial of [1, 2]) await storage.put("old.tfstate", fixture(`estate/network/states/0${serial}.tfstate`));
const app = await startRuntime(env);
const reviewer = await app.person("reviewer");
await createWebhook(app.admin, { url: (await startReceiver()).url });
const { store, submit, approve, approved, statusOf, historyOf, reviewsFor, outcomes, notices, timeline } = setUpApplies(
  app,
  reviewer,
  bucket,
);

afterAll(() => app.close());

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
    expect(await timeline(plan.id)).toContain("applied directly");

    const { id } = await approved("edited.tfstate");
    await store("edited.tfstate", 2, { a: "7", b: "1" });
    const [, edited] = await reviewsFor("edited.tfstate");
    expect((await getPlan(app.admin, id)).plan).toMatchObject({ applyState: "applied", result: "differs" });
    expect(await explainReview(reviewer, edited!.versionId)).toMatchObject({
      outcome: "differs",
      differences: [
        { address: "terraform_data.a", kind: "other-value", rows: [{ label: "input", before: "2", after: "7" }] },
      ],
    });
  });

  test("has failed if the run that stored all of the plan then takes a part back", async () => {
    const key = "provisioner.tfstate";
    const plan = await approved(key);
    const request = newLock({ operation: "OperationTypeApply", info: "", who: "operator@laptop" });
    const { lock } = await app.runtime.sources[0].locks.take(key, request);
    await store(key, 2, WANTED);
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([["as-approved"], "applied"]);
    await store(key, 3, WANTED, "b");
    await lock.release();
    expect([await outcomes(key), await statusOf(plan.id)]).toEqual([["apply-failed", "partly"], "failed"]);
  });

  test.each([
    ["approved", "as-approved"],
    ["another", "differs"],
  ])("with the %s password in a secret map that was partly unknown is %s", async (password, outcome) => {
    const key = `${password}-password.tfstate`;
    const identity = { mode: "managed", type: "x_db", name: "a" };
    const change = {
      actions: ["create"],
      after: { login: { password: "approved" } },
      after_unknown: { login: { host: true } },
      after_sensitive: { login: true },
    };
    const sibling = { ...identity, name: "b", change: { actions: ["create"], after: {} } };
    await store(key, 1, {});
    await approve((await submitPlanByHint(app.admin, { key }, planOf([{ ...identity, change }, sibling]))).plan.id);
    const instance = {
      attributes: { login: { host: "db.internal", password } },
      sensitive_attributes: [[{ type: "get_attr", value: "login" }]],
    };
    const resources = [
      { ...identity, instances: [instance] },
      { ...identity, name: "b", instances: [{ attributes: {} }] },
    ];
    await app.store.put(key, bytesOf({ version: 4, serial: 2, lineage: key, resources }));
    const [, review] = await reviewsFor(key);
    const explained = await explainReview(reviewer, review.versionId);
    expect(explained.outcome).toBe(outcome);
    expect(explained.differences.flatMap(({ rows }) => rows.map(({ label }) => label))).toEqual(
      outcome === "differs" ? ["login"] : [],
    );
    expect(JSON.stringify(explained.differences)).not.toMatch(/another|digest|skeleton/);
  });

  test("is not verified if a new object has a value that the plan left unset", async () => {
    const key = "unset.tfstate";
    const identity = { mode: "managed", type: "x_bucket", name: "a" };
    await store(key, 1, {});
    const json = planOf([{ ...identity, change: { actions: ["create"], after: { acl: null } } }]);
    const { id } = (await submitPlanByHint(app.admin, { key }, json)).plan;
    await approve(id);
    const resources = [{ ...identity, instances: [{ attributes: { acl: "public" } }] }];
    await app.store.put(key, bytesOf({ version: 4, serial: 2, lineage: key, resources }));
    const [, review] = await reviewsFor(key);
    expect(await explainReview(reviewer, review.versionId)).toMatchObject({
      outcome: "unverified",
      differences: [{ kind: "filled-in", rows: [{ label: "acl", after: "public" }] }],
    });
    expect((await getPlan(app.admin, id)).plan).toMatchObject({ applyState: "applied", result: "unverified" });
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
      "Unreviewed write to hand (serial 1): 1 added, 0 changed, 0 removed",
      "The state of hand was deleted. No longer in the state: terraform_data.a",
      "Unreviewed write to hand (serial 2): 1 added, 0 changed, 0 removed",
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
