import { eq } from "drizzle-orm";
import { afterAll, describe, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import { BASE, setUpApplies, WANTED } from "@/lib/review/attribution/testing";
import { driftChecks } from "@/lib/review/drift/tables";
import { explanations } from "@/lib/review/explanations/tables";
import { finishApply } from "@/lib/review/gate/progress";
import { setPlanClosed } from "@/lib/review/plans/edit";
import { getAppDetail } from "@/lib/state/apps/service";
import { sources } from "@/lib/state/sync/tables";
import { rollBack } from "@/lib/writes/rollback/service";
import { stateText } from "@/lib/writes/rollback/testing";
import { markDeletionMeant } from "./deletions";
import { getOverview } from "./overview";
import { getAppWithHealth, listAppsWithHealth } from "./service";
import { stripOf } from "./strip";

const { name: bucket, env } = await createBucket();
const t = await startRuntime({ ...env, STATEHOUSE_WRITABLE: `s3://${bucket}` });
const { db } = t.runtime;
const reviewer = await t.person("reviewer");
await createWebhook(t.admin, { url: "http://127.0.0.1:1/closed" });
const { store, submit, approve, approved, historyOf, notices } = setUpApplies(t, reviewer, bucket);

afterAll(() => t.close());

/** The list, the API and the strip each read it their own way, and must agree. */
async function look(key: string) {
  await t.sync();
  const { id } = await t.app(key);
  const strip = await stripOf(t.admin, await getAppDetail(t.admin, id));
  const { groups } = await getOverview(t.admin, { q: id, path: "", all: true, page: 1 });
  const [row] = groups.flatMap(({ apps }) => apps);
  const json = await getAppWithHealth(t.admin, id);
  expect([row?.health, json.health]).toEqual([strip.health, strip.health]);
  return { id, strip, row: row!, json, ...strip.health };
}

const statusOf = async (key: string) => (await look(key)).status;
const restore = async (key: string, to: string, addresses?: string[]) => {
  const { id, headId } = await t.app(key);
  return rollBack(t.admin, id, { to, addresses, expectedHead: headId, reason: "put it back" } as never);
};
const explain = (appId: string, changeId: string) =>
  db.insert(explanations).values({
    changeId,
    appId,
    revision: 1,
    reason: "known" as never,
    explainedBy: "x",
    explainedAt: new Date(),
    authors: [],
  });

describe("an unreviewed write", () => {
  test("counts in an app that has no plan, names what left, and clears when explained", async () => {
    const key = "hand.tfstate";
    await store(key, 1, { a: "1", b: "1", c: "1" });
    expect(await statusOf(key)).toBe("fine");
    await store(key, 1, { a: "2", b: "1", c: "1" });
    expect(await look(key)).toMatchObject({ status: "unreviewed", strip: { plans: null } });
    await explain((await t.app(key)).id, (await historyOf(key))[1]!.id);
    expect(await statusOf(key)).toBe("fine");

    await store(key, 3, { a: "3" });
    await store(key, 4, { a: "4" });
    const [, , lossy, harmless] = await historyOf(key);
    const { id, troubles, row, strip } = await look(key);
    const left = { count: 2, addresses: ["terraform_data.b", "terraform_data.c"] };
    expect([row.left, strip.left]).toEqual([left, left]);
    expect(troubles).toMatchObject([{ kind: "unreviewed", href: `/apps/${id}/diff?to=${lossy!.id}` }]);
    expect(troubles[0]!.detail).toBe("No approved plan accounts for serial 3. It is one of 2 such writes.");
    expect((await notices(key)).at(-1)).toMatchObject({
      text: expect.stringContaining("No longer in the state: terraform_data.b and terraform_data.c"),
      links: [{ path: `/apps/${id}/diff?to=${lossy!.id}` }, { path: `/apps/${id}/rollback?undo=${lossy!.id}` }],
    });

    await explain(id, lossy!.id);
    expect((await look(key)).troubles).toMatchObject([{ href: `/apps/${id}/diff?to=${harmless!.id}` }]);
    await explain(id, harmless!.id);
    expect(await statusOf(key)).toBe("fine");
  });

  test("clears when it is rolled back, and comes again with the next", async () => {
    const key = "undone.tfstate";
    await approved(key);
    await store(key, 2, { z: "1" });
    await store(key, 3, { z: "2" });
    const [first, second] = await historyOf(key);
    await restore(key, second!.id);
    expect((await look(key)).strip.signals.unreviewed).toMatchObject({ count: 1, serial: 2 });
    await restore(key, first!.id);
    expect(await statusOf(key)).toBe("fine");
    await store(key, 9, { y: "1" });
    expect(await statusOf(key)).toBe("unreviewed");
  });

  test("stands until all that it changed has been restored", async () => {
    const key = "piecemeal.tfstate";
    await store(key, 1, { a: "1", b: "1", c: "1" });
    await store(key, 2, BASE);
    const [whole] = await historyOf(key);
    await restore(key, whole!.id, ["terraform_data.b"]);
    expect(await statusOf(key)).toBe("unreviewed");
    await restore(key, whole!.id, ["terraform_data.c"]);
    expect(await statusOf(key)).toBe("fine");
  });

  test("clears when an approved apply follows it", async () => {
    const key = "followed.tfstate";
    await approved(key);
    await store(key, 2, { z: "1" });
    await store(key, 1, BASE);
    expect(await statusOf(key)).toBe("unreviewed");
    const again = await submit(key, "again");
    await approve(again.id);
    await store(key, 3, WANTED);
    expect(await look(key)).toMatchObject({ status: "fine", strip: { lastApply: { planId: again.id, by: null } } });
  });

  test("names a bounded number of addresses", async () => {
    const key = "many.tfstate";
    await store(key, 1, Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`r${n}`.padEnd(400, "x"), "1"])));
    await t.sync();
    await store(key, 2, BASE);
    await t.sync();
    const notice = (await notices(key)).at(-1)!;
    expect(notice.text).toMatch(/: 1 added, 0 changed, 300 removed\. No longer in the state: .* and 295 more$/);
    expect(notice.data).toMatchObject({ add: 1, destroy: 300, leftCount: 300 });
    expect(JSON.stringify(notice).length).toBeLessThan(4500);
  });
});

test("a failed apply stands until a later one succeeds, or someone closes its plan", async () => {
  const key = "failing.tfstate";
  const plan = await approved(key);
  await finishApply(t.admin, (await plan.start()).id, { exitCode: 1 });
  const failed = { kind: "failed", href: `/plans/${plan.id}#apply`, detail: "exit status 1" };
  expect(await look(key)).toMatchObject({ troubles: [failed], strip: { lastApply: { state: "failed" } } });
  await setPlanClosed(t.admin, plan.id, true);
  expect(await statusOf(key)).toBe("fine");
  await setPlanClosed(t.admin, plan.id, false);

  const retry = await submit(key, "retry");
  await approve(retry.id);
  expect((await look(key)).strip.plans).toEqual({ open: 1, stale: 0 });
  const { id } = await retry.start();
  expect(await statusOf(key)).toBe("failed");
  await store(key, 2, WANTED);
  await finishApply(t.admin, id, { exitCode: 0 });
  expect(await look(key)).toMatchObject({ status: "fine", strip: { lastApply: { state: "succeeded" } } });
});

describe("a deleted state", () => {
  const deletions = async (key: string) => (await notices(key)).filter(({ data }) => data?.deleted);

  test("that held resources is an alarm, once, until it is restored or said to be meant", async () => {
    const key = "lost.tfstate";
    await store(key, 1, WANTED);
    await t.sync();
    await t.store.delete(key);
    await t.sync();
    await t.store.delete(key);
    const { id, status, strip, row } = await look(key);
    expect([status, strip.left?.addresses]).toEqual(["deleted", ["terraform_data.a", "terraform_data.b"]]);
    const { stateId } = strip.signals.deletion!;
    expect(await deletions(key)).toMatchObject([{ links: [{}, { path: `/apps/${id}/rollback?to=${stateId}` }] }]);

    await expect(markDeletionMeant(reviewer, id, { reason: "moved" })).rejects.toMatchObject({ status: 403 });
    await expect(markDeletionMeant(t.admin, id, { reason: "moved", expectedHead: stateId })).rejects.toMatchObject({
      status: 409,
    });
    for (const reason of ["moved", "twice"]) await markDeletionMeant(t.admin, id, { reason, expectedHead: row.headId });
    expect(await look(key)).toMatchObject({
      status: "retired",
      strip: { signals: { deletion: { meant: { reason: "moved" } } } },
    });
    const said = await db.select().from(auditEntries).where(eq(auditEntries.action, "state.delete-meant"));
    expect(said.map(({ outcome }) => outcome).sort()).toEqual(["ok", "refused", "refused"]);

    await restore(key, stateId);
    expect(await statusOf(key)).toBe("fine");
    await expect(markDeletionMeant(t.admin, id, { reason: "no" })).rejects.toMatchObject({ code: "not-deleted" });
    await t.store.put(key, Buffer.alloc(0));
    expect((await look(key)).troubles).toMatchObject([
      { kind: "deleted", detail: expect.stringContaining("empty file") },
    ]);
    expect(await deletions(key)).toHaveLength(2);
  });

  test("that was emptied first stays quiet, though a data source was left", async () => {
    const key = "emptied.tfstate";
    await t.store.put(key, Buffer.from(stateText(1, { a: "1", "data.d": "1" })));
    await t.store.put(key, Buffer.from(stateText(2, { "data.d": "1" })));
    await t.sync();
    await t.store.delete(key);
    expect(await statusOf(key)).toBe("retired");
    expect(await deletions(key)).toEqual([]);
  });
});

test("an app has several troubles at once, and each filter finds it", async () => {
  const key = "several.tfstate";
  await approved(key);
  await store(key, 2, { z: "1" });
  await t.store.put(
    `${key}.tflock`,
    Buffer.from(JSON.stringify({ ID: "1", Who: "ci\u0000", Operation: "OperationTypeApply" })),
  );
  const { id, json } = await look(key);
  expect(json.drift).toBeNull();
  const [checkedAt, since] = [new Date("2026-01-02T00:00:00Z"), new Date("2026-01-01T00:00:00Z")];
  await db.insert(driftChecks).values({ appId: id, drifted: true, outside: 1, checkedAt, since, dueAt: checkedAt });
  const seen = await look(key);
  expect(seen.json.drift).toEqual({ drifted: true, checkedAt, since });
  expect(seen.troubles.map(({ kind }) => kind)).toEqual(["unreviewed", "drifted", "locked"]);
  for (const filter of ["drifted", "locked", "overdue"] as const) {
    const { items } = await listAppsWithHealth(t.admin, { limit: 10, health: [filter] });
    const overview = await getOverview(t.admin, { q: "", path: "", all: false, page: 1, health: [filter] });
    expect([items.map((app) => app.key), overview.listed, overview.counts[filter]]).toEqual([[key], 1, 1]);
  }
  const outsider = {
    ...reviewer,
    actor: { ...reviewer.actor, role: null, grants: [{ pattern: "hand", role: "viewer" as const }] },
  };
  const { alarms, total } = await getOverview(outsider, { q: "", path: "", all: false, page: 1 });
  expect([total, alarms]).toEqual([1, []]);
});

test("no app is fine while its source cannot be listed", async () => {
  await store("calm.tfstate", 1, BASE);
  const { id } = await look("calm.tfstate");
  const health = await db.transaction(async (tx) => {
    await tx.update(sources).set({ problem: "down" });
    const context = { ...t.admin, runtime: { ...t.runtime, db: tx as never } };
    const found = (await getAppWithHealth(context, id)).health;
    await tx.update(sources).set({ problem: null });
    return found;
  });
  expect(health).toMatchObject({ status: "unknown", doubts: [{ kind: "source" }] });
});

test("drift with a high finding leads the drifted apps, however old it is", async () => {
  for (const [key, severity, since] of [
    ["ssh.tfstate", "high", new Date(0)],
    ["tag.tfstate", null, new Date()],
  ] as const) {
    await store(key, 1, BASE);
    await db
      .insert(driftChecks)
      .values({ appId: (await look(key)).id, drifted: true, outside: 1, severity, since, checkedAt: since });
  }
  const { alarms } = await getOverview(t.admin, { q: "", path: "", all: false, page: 1 });
  const drifted = alarms.find(({ kind }) => kind === "drifted")!;
  expect(drifted.first.slice(0, 2).map(({ app }) => app.key)).toEqual(["ssh.tfstate", "tag.tfstate"]);
});
