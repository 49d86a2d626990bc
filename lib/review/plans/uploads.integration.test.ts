import { gzipSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { fixture, storeEstate } from "@/e2e/harness/installation";
import { startRuntime } from "@/e2e/harness/runtime";
import { entry, stateWith } from "@/lib/core/diff/testing";
import type { Context } from "@/lib/platform/runtime/context";
import { addComment } from "./comments";
import { comparePlanRevisions } from "./compare";
import { setPlanClosed } from "./edit";
import { getPlan, listPlans, loadPlanDiff } from "./service";
import { planRevisions } from "./tables";
import { bytesOf, pending, planOf, refused, resize, setUpReviews } from "./testing";
import { addRevision, submitPlan, submitPlanByHint } from "./upload";

const house = await startRuntime();
const { author, first, second, store, submit, approve, statusOf } = await setUpReviews(house);

beforeAll(async () => {
  await storeEstate(house.store, ["shop-prod"]);
  await house.sync();
});

afterAll(() => house.close());

describe("uploading", () => {
  test("a plan is stored masked, with its totals and findings, gzipped or not", async () => {
    const app = await house.app("shop-prod.tfstate");
    const { plan, revision } = await submitPlan(author, app.id, gzipSync(pending(1)), { title: "Orders" });
    expect(revision).toMatchObject({ base: "assumed", baseVersionId: app.headId, fileSha256: null });
    expect(revision.counts).toMatchObject({ add: 1, change: 3, destroy: 1 });
    expect(revision.findingCounts.high).toBeGreaterThanOrEqual(3);
    expect((await addRevision(author, plan.id, pending(2))).revision.findingCounts.high).toBe(0);

    const stored = JSON.stringify(await house.runtime.db.select().from(planRevisions));
    const secrets = JSON.parse(fixture("secrets.json").toString())["estate/shop-prod/plans/pending-1.plan.json"];
    expect(secrets.length).toBeGreaterThan(0);
    for (const secret of secrets) expect(stored).not.toContain(secret);
  });

  test("a secret that a later state reveals is masked in stored plans, and their approvals stand", async () => {
    const value = "q7Zr-plain-looking-Value-93kd";
    const id = await submit("late-secret.tfstate", planOf([entry("box.a", { note: "" }, { note: value })]));
    const shown = async () => JSON.stringify(await loadPlanDiff(house.runtime, await getPlan(first, id), 1));
    await approve(first, id);
    expect(await shown()).toContain(value);

    const marked = { sensitive_attributes: [[{ type: "get_attr", value: "note" }]] };
    await store("teacher.tfstate", 1, [["box.b", { note: value }, marked]]);
    await house.sync();
    expect(await shown()).not.toContain(value);
    expect(JSON.stringify(await house.runtime.db.select().from(planRevisions))).not.toContain(value);
    expect(await statusOf(id)).toBe("approved");
  });

  test("the body is not read for someone who may not submit", async () => {
    const read = vi.fn(async () => resize(2));
    const viewer = await house.person("viewer");
    const { id } = await house.app("shop-prod.tfstate");
    await expect(submitPlan(viewer, id, read)).rejects.toMatchObject(refused(403));
    const granted = {
      ...viewer,
      actor: { ...viewer.actor, grants: [{ pattern: "own-*", role: "reviewer" as const }] },
    };
    await expect(submitPlanByHint(granted, { key: "other.tfstate" }, read)).rejects.toMatchObject(refused(403));
    expect(read).not.toHaveBeenCalled();
    await expect(house.app("other.tfstate")).rejects.toThrow();
  });

  test("bad input names its cause and leaves no plan or app behind", async () => {
    const to = (bytes: Uint8Array, meta = {}) => submitPlanByHint(author, { key: "typo.tfstate" }, bytes, meta);
    await expect(to(bytesOf(stateWith([])))).rejects.toMatchObject(refused(400, "wrong-kind"));
    await expect(to(resize(2).subarray(0, 40))).rejects.toMatchObject(refused(400));
    await expect(to(resize(2), { lineage: "some state", serial: 4 })).rejects.toMatchObject(refused(404));
    for (const field of ["pullRequest", "ciUrl", "commit", "author"])
      await expect(to(resize(2), { [field]: "javascript:alert(1)" })).rejects.toThrow(field);
    await expect(house.app("typo.tfstate")).rejects.toThrow();
  });

  test("lineage and serial confirm the base, make the plan stale from the start, or show it is another app's", async () => {
    const [key, lineage] = ["based.tfstate", "lineage of based.tfstate"];
    await store(key, 1);
    await store(key, 2);
    await house.sync();
    const current = await submitPlanByHint(author, {}, resize(2), { lineage, serial: 2 });
    expect([current.app.key, current.revision.base, current.standing.status]).toEqual([key, "confirmed", "open"]);
    for (const stamp of [{ lineage, serial: 1 }, { lineage: "unknown", serial: 2 }, { serial: 0 }])
      expect((await submitPlanByHint(author, { key }, resize(2), stamp)).standing.status).toBe("stale");
    await expect(
      submitPlanByHint(author, { key: "shop-prod.tfstate" }, resize(2), { lineage, serial: 2 }),
    ).rejects.toMatchObject(refused(409, "wrong-app"));

    await house.store.put("copy.tfstate", bytesOf(stateWith([], { lineage })));
    await house.sync();
    await expect(submitPlanByHint(author, {}, resize(2), { lineage })).rejects.toMatchObject({ code: "ambiguous-app" });
  });

  test("a first plan makes its app, and goes stale when a state appears", async () => {
    const { plan, revision } = await submitPlanByHint(author, { key: "new.tfstate" }, resize(2), { serial: 0 });
    expect(revision).toMatchObject({ base: "confirmed", baseVersionId: null });
    await house.sync();
    expect((await approve(first, plan.id)).standing.status).toBe("approved");
    await store("new.tfstate", 1);
    await house.sync();
    expect(await statusOf(plan.id)).toBe("stale");
  });

  test("uploads with one ref are revisions of one plan, even at the same moment, until it is finished", async () => {
    const key = "ref.tfstate";
    await store(key, 1);
    const send = (size: number) => submitPlanByHint(author, { key }, resize(size), { ref: "feature" });
    const sent = await Promise.all([2, 3, 4].map(send));
    expect(sent.map(({ plan }) => plan.revision).sort()).toEqual([1, 2, 3]);
    const { id } = sent[0]!.plan;
    await setPlanClosed(author, id, true);
    await expect(addRevision(author, id, resize(5))).rejects.toMatchObject(refused(409, "closed"));
    expect((await send(5)).plan).toMatchObject({ revision: 1 });
  });
});

describe("lists", () => {
  test("a plan waits for those who may approve it and have not, and is absent for those without its app", async () => {
    const sha256 = "ab".repeat(32);
    const id = await submit("inbox.tfstate", resize(2), { sha256, title: "100% new_thing" });
    const waits = async (who: Context) =>
      (await listPlans(who, { view: "waiting" })).items.some(({ plan }) => plan.id === id);
    const found = async (who: Context, filter: object) =>
      (await listPlans(who, filter)).items.map(({ plan }) => plan.id);
    expect([await waits(first), await waits(author), await waits(house.admin)]).toEqual([true, false, false]);
    expect(await found(author, { view: "mine", sha256 })).toEqual([id]);
    expect(await found(first, { view: "mine", sha256 })).toEqual([]);
    expect(await found(first, { q: "0% NEW_" })).toEqual([id]);
    await approve(first, id);
    expect([await waits(first), await waits(second)]).toEqual([false, false]);

    const grants = [{ pattern: "shop-*", role: "reviewer" as const }];
    const outsider = { ...second, actor: { ...second.actor, role: null, grants } };
    const own = await submit("shop-inbox.tfstate");
    expect(await found(outsider, {})).toContain(own);
    expect(await found(outsider, { sha256 })).toEqual([]);
    for (const act of [
      () => getPlan(outsider, id),
      () => approve(outsider, id),
      () => addComment(outsider, id, { body: "x" }),
      () => comparePlanRevisions(outsider, own, { against: id }),
    ])
      await expect(act()).rejects.toMatchObject(refused(404));
  });

  test("paging by status misses and repeats nothing among many plans", async () => {
    const id = await submit("many.tfstate");
    const { db } = house.runtime;
    await db.execute(sql`
      insert into plans (id, app_id, title, description, author, authors, revision, updated_at)
      select 'copy' || n, app_id, title, description, author, authors, 1, updated_at - (n / 7) * interval '1 second'
      from plans, generate_series(1, 600) as n where id = ${id}`);
    await db.execute(sql`
      insert into plan_revisions
      select (json_populate_record(original, json_build_object('plan_id', 'copy' || n))).*
      from plan_revisions as original, generate_series(1, 600) as n where plan_id = ${id}`);
    const { app } = await approve(first, "copy599");
    await db.execute(sql`update plans set updated_at = '2020-01-01' where id = 'copy599'`);
    expect((await listPlans(first, { app: app.id, status: "approved" })).items).toMatchObject([
      { plan: { id: "copy599" } },
    ]);

    const seen: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await listPlans(first, { app: app.id, status: "open", limit: 130, cursor });
      seen.push(...page.items.map(({ plan }) => plan.id));
      cursor = page.next ?? undefined;
    } while (cursor);
    expect([seen.length, new Set(seen).size]).toEqual([600, 600]);
  });
});
