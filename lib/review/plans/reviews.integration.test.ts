import { gzipSync } from "node:zlib";
import { eq, sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { fixture, storeEstate } from "@/e2e/harness/installation";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { deliveries } from "@/lib/access/notifications/tables";
import { createWebhook, deleteWebhook } from "@/lib/access/notifications/webhooks";
import { createGrant, deleteGrant } from "@/lib/admin/people/grants";
import { updateUser } from "@/lib/admin/people/users";
import { entry, stateWith } from "@/lib/core/diff/testing";
import type { Context } from "@/lib/platform/runtime/context";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { addComment, editComment, listComments, resolveThread } from "./comments";
import { comparePlanRevisions } from "./compare";
import { editPlan, setPlanClosed } from "./edit";
import type { PlanMeta } from "./meta";
import { deleteRule, ruleFor, saveRule } from "./rules";
import { openReview } from "./screen";
import { getPlan, listPlans, loadPlanDiff, lockPlan, openPlansOf, plansAwaiting, spendApprovals } from "./service";
import { planRevisions, plans } from "./tables";
import { timelineOf } from "./timeline";
import { addRevision, submitPlan, submitPlanByHint } from "./upload";
import { submitReview, withdrawReview } from "./verdicts";
import { markViewed } from "./viewed";

let house: TestRuntime;
let author: Context;
let first: Context;
let second: Context;

const bytesOf = (document: unknown) => Buffer.from(JSON.stringify(document));
const planOf = (entries: unknown[], rest = {}) =>
  bytesOf({ format_version: "1.2", resource_changes: entries, ...rest });
const resize = (size: number, rest = {}) => planOf([entry("box.a", { size: 1 }, { size })], rest);
const pending = (number: number) => fixture(`estate/shop-prod/plans/pending-${number}.plan.json`);
const refused = (status: number, code?: string) => ({ status, ...(code && { code }) });

async function store(key: string, serial: number, objects: Parameters<typeof stateWith>[0] = []) {
  await house.store.put(key, bytesOf(stateWith(objects, { serial, lineage: `lineage of ${key}` })));
}

/** A plan by `author`, on an app of its own. */
async function submit(key: string, bytes: Uint8Array = resize(2), meta: PlanMeta = {}) {
  await store(key, 1);
  return (await submitPlanByHint(author, { key }, bytes, meta)).plan.id;
}

const approve = (who: Context, id: string, revision = 1) => submitReview(who, id, { revision, verdict: "approve" });
const standingOf = async (id: string) => (await getPlan(house.admin, id)).standing;
const statusOf = async (id: string) => (await standingOf(id)).status;
const lastLine = async (id: string) => (await timelineOf(house.runtime.db, id)).at(-1)?.text;
const open = (who: Context, id: string) => openReview(who, id, {}, new URLSearchParams());

async function setApplyState(id: string, applyState: "applying" | "applied" | "failed") {
  await house.runtime.db.transaction(async (tx) => {
    await spendApprovals(tx, await lockPlan(tx, house.runtime, id));
    await tx.update(plans).set({ applyState }).where(eq(plans.id, id));
  });
}

beforeAll(async () => {
  house = await startRuntime();
  await storeEstate(house.store, ["shop-prod"]);
  await house.sync();
  author = await house.person("reviewer", "author");
  first = await house.person("reviewer", "first");
  second = await house.person("reviewer", "second");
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

describe("approvals", () => {
  test("no uploader, named author, token or viewer can approve, and each refusal is audited", async () => {
    const id = await submit("authors.tfstate", resize(2), { title: "Authors", author: "First@Example.com" });
    for (const who of [author, first, house.admin, await house.person("viewer", "onlooker")])
      await expect(approve(who, id)).rejects.toMatchObject(refused(403));
    const entries = await house.runtime.db.select().from(auditEntries).where(eq(auditEntries.subjectLabel, "Authors"));
    expect(entries.filter(({ outcome }) => outcome === "refused")).toHaveLength(4);
    expect((await approve(second, id)).standing.status).toBe("approved");

    await addRevision(second, id, resize(2));
    expect(await standingOf(id)).toMatchObject({
      status: "open",
      verdicts: [{ lapsed: expect.stringMatching(/authored/) }],
    });
  });

  test("an approval survives an identical re-plan, lapses on any other, and does not come back", async () => {
    const id = await submit("replan.tfstate");
    await approve(first, id);
    const again = await addRevision(author, id, resize(2, { timestamp: "2030-01-01T00:00:00Z" }));
    expect(again.standing.status).toBe("approved");
    expect(await lastLine(id)).toBe("added revision 2, identical to revision 1. The approval by first still stands.");
    await expect(approve(second, id, 1)).rejects.toMatchObject(refused(409, "outdated"));

    expect((await addRevision(author, id, resize(3))).standing.status).toBe("open");
    expect(await lastLine(id)).toContain("differs in its resource changes. The approval by first lapsed.");
    expect((await addRevision(author, id, resize(2))).standing.status).toBe("open");
  });

  test.each([
    ["variables", { variables: { password: { value: "another secret value" } } }],
    ["outputs", { output_changes: { url: { actions: ["create"], after: "x" } } }],
    ["configuration", { configuration: { root_module: { outputs: { url: { expression: { constant_value: 1 } } } } } }],
  ])("an approval lapses when only the %s change", async (part, change) => {
    const original = { variables: { password: { value: "the first secret value" } } };
    const id = await submit(`${part}.tfstate`, resize(2, original));
    await approve(first, id);
    expect((await addRevision(author, id, resize(2, { ...original, ...change }))).standing.status).toBe("open");
    expect(await lastLine(id)).toContain(`differs in its ${part}.`);
  });

  test("a plan goes stale when the head moves, and the same plan on the new head needs a new approval", async () => {
    const id = await submit("moving.tfstate");
    const { app } = await approve(first, id);
    expect(await openPlansOf(house.runtime, app.id)).toHaveLength(1);
    await store("moving.tfstate", 2);
    await house.sync();
    expect(await statusOf(id)).toBe("stale");
    expect(await openPlansOf(house.runtime, app.id)).toEqual([]);
    await expect(approve(second, id)).rejects.toMatchObject(refused(409, "stale"));
    expect((await addRevision(author, id, resize(2))).standing.status).toBe("open");
    expect(await lastLine(id)).toContain("differs in its base state");
  });

  test("an errored plan cannot be approved", async () => {
    const id = await submit("errored.tfstate", fixture("plans/errored/plan.json"));
    await expect(approve(first, id)).rejects.toMatchObject(refused(409, "errored"));
  });

  test("a request for changes blocks approvals; a withdrawn verdict and a disabled account's do not count", async () => {
    const id = await submit("verdicts.tfstate");
    const leaver = await house.person("reviewer", "leaver");
    await approve(first, id);
    await submitReview(first, id, { revision: 1, verdict: "request-changes" });
    expect((await approve(leaver, id)).standing.status).toBe("changes-requested");
    expect((await withdrawReview(first, id)).standing).toMatchObject({
      status: "approved",
      approvers: [{ name: "leaver" }],
    });
    await expect(withdrawReview(first, id)).rejects.toMatchObject(refused(409));
    await updateUser(house.admin, leaver.actor.id, { disabled: true });
    expect(await statusOf(id)).toBe("open");
  });

  test("an approval counts only while its giver may review the app", async () => {
    const id = await submit("demoted.tfstate");
    const demoted = await house.person("reviewer", "demoted");
    await approve(demoted, id);
    await updateUser(house.admin, demoted.actor.id, { role: "viewer" });
    const grant = (pattern: string) =>
      createGrant(house.admin, { userId: demoted.actor.id, pattern, role: "reviewer" });
    await grant("another-app");
    expect(await standingOf(id)).toMatchObject({
      status: "open",
      verdicts: [{ lapsed: "They may no longer review this app." }],
    });
    const own = await grant("demoted");
    expect(await statusOf(id)).toBe("approved");
    await deleteGrant(house.admin, own.id);
    expect(await statusOf(id)).toBe("open");
  });

  test("an approval lapses when only the source changes, even with an upload of JSON in between", async () => {
    const [one, other] = [{ sourceDigest: "a".repeat(64) }, { sourceDigest: "b".repeat(64) }];
    const id = await submit("source.tfstate", resize(2), one);
    await approve(first, id);
    for (const meta of [one, {}])
      expect((await addRevision(author, id, resize(2), meta)).standing.status).toBe("approved");
    expect((await addRevision(author, id, resize(2), other)).standing.status).toBe("open");
    expect(await lastLine(id)).toContain("differs in its configuration's source text. The approval by first lapsed.");
    expect((await open(first, id)).reading.since).toBe(1);
    expect((await comparePlanRevisions(first, id, {})).notices).toMatchObject([{ code: "configuration-differs" }]);
  });

  test("review is asked for once per change, and every verdict is announced", async () => {
    const receiver = await startReceiver();
    const webhook = await createWebhook(house.admin, { url: receiver.url, appPattern: "announced" });
    const id = await submit("announced.tfstate", resize(2), { title: "Bigger" });
    await addRevision(author, id, resize(2));
    await submitReview(first, id, { revision: 2, verdict: "request-changes" });
    await addRevision(author, id, resize(3));
    await approve(first, id, 3);
    await addRevision(author, id, resize(3));
    await withdrawReview(first, id);
    const queued = await house.runtime.db.select().from(deliveries).orderBy(deliveries.seq);
    expect(queued.map(({ notice }) => notice)).toMatchObject([
      { event: "review-wanted", text: "Review wanted for announced: Bigger (0 to add, 1 to change, 0 to destroy)" },
      { event: "verdict", data: { verdict: "request-changes", status: "changes-requested" } },
      { event: "review-wanted", path: `/plans/${id}`, data: { revision: 3 } },
      { event: "verdict", text: "first approved Bigger for announced", data: { status: "approved" } },
      { event: "verdict", data: { verdict: "withdrawn", status: "open" } },
    ]);
    await deleteWebhook(house.admin, webhook.id);
    receiver.close();
  });

  test("an apply spends its approvals, and only a failed plan takes another revision", async () => {
    const id = await submit("spent.tfstate");
    await approve(first, id);
    await setApplyState(id, "applying");
    await store("spent.tfstate", 2);
    await house.sync();
    expect(await standingOf(id)).toMatchObject({ status: "applying", approvers: [{ name: "first" }] });
    for (const act of [
      () => addRevision(author, id, resize(2)),
      () => withdrawReview(first, id),
      () => setPlanClosed(author, id, true),
      () => approve(second, id),
    ])
      await expect(act()).rejects.toMatchObject(refused(409));

    const retried = await submit("retried.tfstate");
    await approve(first, retried);
    await setApplyState(retried, "failed");
    expect((await addRevision(author, retried, resize(2))).standing).toMatchObject({ status: "open", approvers: [] });
    expect((await approve(first, retried, 2)).standing.status).toBe("approved");
  });

  test("a closed plan takes no verdict until it is reopened", async () => {
    const id = await submit("closed.tfstate");
    await setPlanClosed(author, id, true);
    await expect(approve(first, id)).rejects.toMatchObject(refused(409, "closed"));
    await setPlanClosed(author, id, false);
    expect((await approve(first, id)).standing.status).toBe("approved");
  });

  test("the strictest of each setting wins, and one person counts once", async () => {
    await expect(saveRule(first, { pattern: "*" })).rejects.toMatchObject(refused(403));
    const high = await saveRule(house.admin, { pattern: "ruled-*", highFindingApprovals: 2, requireGate: true });
    const threads = await saveRule(house.admin, { pattern: "*-prod.tfstate", resolveThreads: true });
    await expect(saveRule(house.admin, { pattern: "ruled-*" }, threads.id)).rejects.toMatchObject(refused(409));
    const id = await submit("ruled-prod.tfstate", pending(1));
    const { app } = await approve(first, id);
    expect(await ruleFor(house.runtime.db, app)).toEqual({
      approvals: 1,
      highFindingApprovals: 2,
      resolveThreads: true,
      requireGate: true,
      secondOperator: false,
    });
    await submitReview(first, id, { revision: 1, verdict: "approve", body: "Again" });
    expect((await standingOf(id)).reasons).toEqual(["It needs 1 more approval, because it has a high finding."]);
    const thread = await addComment(second, id, { body: "Why?" });
    expect((await approve(second, id)).standing).toMatchObject({
      status: "open",
      reasons: ["1 thread must be resolved."],
    });
    await resolveThread(author, id, thread.id, true);
    expect(await statusOf(id)).toBe("approved");
    expect((await addRevision(author, id, pending(2))).standing.approvalsNeeded).toBe(1);
    for (const rule of [high, threads]) await deleteRule(house.admin, rule.id);
  });

  test("reviewing works while the bucket is down, and uploading does not", async () => {
    const id = await submit("outage.tfstate");
    const outage = new StorageError("forbidden", "The bucket refuses.");
    const spies = (["get", "listVersions", "listHeads"] as const).map((call) =>
      vi.spyOn(house.store, call).mockImplementation(() => {
        throw outage;
      }),
    );
    try {
      await open(first, id);
      expect((await approve(first, id)).standing.status).toBe("approved");
      await expect(addRevision(author, id, resize(3))).rejects.toThrow("The bucket refuses.");
    } finally {
      for (const spy of spies) spy.mockRestore();
    }
  });
});

describe("discussion", () => {
  test("threads take replies, keep their edits, and never reach the audit log", async () => {
    const id = await submit("threads.tfstate");
    const question = { body: "Typed question", address: "box.a", path: ["size"], draftId: "one" };
    const root = await addComment(first, id, question);
    expect((await addComment(first, id, question)).id).toBe(root.id);
    const reply = await addComment(author, id, { body: "Typed answer", replyTo: root.id });
    await expect(editComment(author, id, root.id, "Not mine")).rejects.toMatchObject(refused(403));
    await editComment(first, id, root.id, "Typed again");
    await resolveThread(first, id, reply.id, true);
    await submitReview(first, id, { revision: 1, verdict: "approve", body: "Typed note" });
    await editPlan(author, id, { description: "Typed description" });
    await addRevision(author, id, planOf([entry("box.z", null, { size: 1 })]));

    const place = { address: "box.a", path: ["size"], resolved: true, outdated: true };
    expect((await listComments(second, id, { limit: 10 })).items).toMatchObject([
      { ...place, body: "Typed again", earlier: [{ body: "Typed question" }] },
      { ...place, body: "Typed answer", threadId: root.id },
    ]);
    expect(JSON.stringify(await house.runtime.db.select().from(auditEntries))).not.toContain("Typed");
    const elsewhere = await submit("other-threads.tfstate");
    await expect(addComment(first, elsewhere, { body: "x", replyTo: root.id })).rejects.toMatchObject(refused(404));
  });

  test("a returning reviewer sees what changed, and keeps the viewed marks of what did not", async () => {
    const twoBoxes = (size: number) =>
      planOf([entry("box.a", { size: 1 }, { size: 2 }), entry("box.b", { size: 1 }, { size })]);
    const id = await submit("viewed.tfstate", twoBoxes(2));
    for (const key of ["box.a", "box.b"]) await markViewed(first, id, { revision: 1, key, viewed: true });
    await submitReview(first, id, { revision: 1, verdict: "request-changes" });
    await addRevision(author, id, twoBoxes(3));
    expect(await open(first, id)).toMatchObject({
      reading: { since: 1 },
      viewed: ["box.a"],
      opening: { changeCount: 1 },
    });
    expect(await open(second, id)).toMatchObject({
      reading: { since: undefined },
      viewed: [],
      opening: { changeCount: 2 },
    });

    const twin = await submit("twin.tfstate", twoBoxes(3));
    expect((await comparePlanRevisions(first, twin, { against: id })).notices).toMatchObject([{ code: "identical" }]);
    expect((await comparePlanRevisions(first, twin, { against: id, since: 1 })).changes).toMatchObject([
      { key: "box.b", attributes: [{ before: 2, after: 3 }] },
    ]);
  });
});

describe("comparing", () => {
  test("findings and comments keep to their own rows, wherever a comparison puts them", async () => {
    const id = await submit("compared.tfstate", pending(1));
    await addRevision(author, id, pending(2));
    const { findings, changes } = await comparePlanRevisions(first, id, {});
    expect(findings.find(({ address }) => address.includes("security_group"))).toMatchObject({ path: undefined });

    const group = changes.find(({ type }) => type === "aws_security_group")!;
    const { path, label } = group.attributes[0]!;
    await addComment(first, id, { body: "Better", address: group.key, path, since: 1 });
    const { state } = await openReview(first, id, { since: 1 }, new URLSearchParams());
    expect(state.threads).toMatchObject([{ key: group.key, path, anchor: { label } }]);
  });
});

describe("lists", () => {
  test("a plan waits for those who may approve it and have not, and is absent for those without its app", async () => {
    const sha256 = "ab".repeat(32);
    const id = await submit("inbox.tfstate", resize(2), { sha256, title: "100% new_thing" });
    const waits = async (who: Context) => (await plansAwaiting(who)).some(({ plan }) => plan.id === id);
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
    const [own] = await found(outsider, {});
    expect(await found(outsider, { sha256 })).toEqual([]);
    for (const act of [
      () => getPlan(outsider, id),
      () => approve(outsider, id),
      () => addComment(outsider, id, { body: "x" }),
      () => comparePlanRevisions(outsider, own!, { against: id }),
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
