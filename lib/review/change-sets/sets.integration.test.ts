import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { entry } from "@/lib/core/diff/testing";
import type { Context } from "@/lib/platform/runtime/context";
import { setPlanClosed } from "@/lib/review/plans/edit";
import { listPlans } from "@/lib/review/plans/list";
import { saveRule } from "@/lib/review/plans/rules";
import { getPlan } from "@/lib/review/plans/service";
import { listInbox } from "./inbox";
import { commitHash, pipelineIn } from "./testing";
import { reviewChangeSet } from "./verdicts";

let house: TestRuntime;
let bucket: string;
let reviewer: Context;
let second: Context;

beforeAll(async () => {
  const created = await createBucket();
  bucket = created.name;
  house = await startRuntime(created.env);
  reviewer = await house.person("reviewer");
  second = await house.person("reviewer", "second");
});
afterAll(() => house?.close());

const pipeline = (folder: string) => pipelineIn(folder, house, bucket);
const kinds = (set) => set.obstacles.map(({ kind }) => kind);
const limitedTo = (who: Context, grants): Context => ({ ...who, actor: { ...who.actor, role: null, grants } });

describe("membership", () => {
  test("one repository and ref make one set, however the repository is spelled, and jobs may race", async () => {
    const ci = pipeline("same");
    const racing = await Promise.all(["a", "b", "c"].map((name) => ci.submit(name, { size: 2 })));
    const cloned = await ci.submit("d", { size: 2 }, { repository: "git@git.example.com:team/same.git" });
    expect(new Set([...racing, cloned].map(({ plan }) => plan.changeSetId)).size).toBe(1);

    const elsewhere = await ci.submit("a", { size: 3 }, { repository: "https://git.example.com/team/other" });
    expect(elsewhere.plan.changeSetId).not.toBe(cloned.plan.changeSetId);
    expect(elsewhere.plan.revision).toBe(1);
    expect((await ci.submit("a", { size: 3 }, { ref: undefined })).plan.changeSetId).toBeNull();
  });

  test("a plan keeps its approval when its pipeline begins, or ceases, to name the repository", async () => {
    const ci = pipeline("upgraded");
    const first = await ci.submit("a", { size: 2 }, { repository: undefined });
    await ci.approve(reviewer);
    const named = await ci.submit("a", { size: 2 });
    const unnamed = await ci.submit("a", { size: 2 }, { repository: undefined });
    expect([named, unnamed].map(({ plan, standing }) => [plan.id, standing.status])).toEqual([
      [first.plan.id, "approved"],
      [first.plan.id, "approved"],
    ]);
    expect(unnamed.plan.changeSetId).toBe(named.plan.changeSetId);
  });

  test("it is green only once it is said to be complete, and again for each commit", async () => {
    const ci = pipeline("matrix");
    for (const name of ["a", "b"]) await ci.submit(name, { size: 2 });
    expect(await ci.approve(reviewer)).toMatchObject({ status: "open", complete: false, canMerge: false });
    expect(await ci.end()).toMatchObject({ status: "approved", canMerge: true, counts: { change: 2 } });

    await ci.submit("a", { size: 2 });
    expect(await ci.end()).toMatchObject({ canMerge: true, plans: { length: 2 } });

    ci.origin.commit = commitHash("second");
    await ci.submit("a", { size: 2 });
    expect(kinds(await ci.read())).toEqual(["incomplete", "behind"]);
    await ci.submit("b", { size: 2 });
    expect(await ci.end()).toMatchObject({ canMerge: true });
  });

  test("members missing from a complete submit leave, and come back with their approval", async () => {
    const ci = pipeline("leaving");
    const [a, b] = [await ci.submit("a", { size: 2 }), await ci.submit("b", { size: 2 })];
    await ci.approve(reviewer);
    await ci.end({ only: true, plans: [a.plan.id] });
    expect(await ci.statuses()).toEqual([["a", "approved"]]);
    await expect(b.apply()).rejects.toMatchObject({ code: "closed" });

    ci.origin.commit = commitHash("second");
    expect((await ci.submit("b", { size: 2 })).plan.id).toBe(b.plan.id);
    await ci.end();
    expect(await ci.statuses()).toEqual([["b", "approved"]]);

    ci.origin.commit = commitHash("only docs");
    expect(await ci.end()).toMatchObject({ status: "approved", canMerge: true, plans: [] });
  });

  test("where commits are not named, a plan after completion starts afresh", async () => {
    const ci = pipeline("nameless");
    ci.origin.commit = undefined;
    for (const name of ["a", "b"]) await ci.submit(name, { size: 2 });
    await ci.end();
    expect((await ci.end()).plans).toHaveLength(2);
    await ci.submit("a", { size: 3 });
    expect((await ci.read()).complete).toBe(false);
    expect((await ci.end()).plans).toHaveLength(1);
  });

  test("a bad file keeps the rest, and takes completeness away", async () => {
    const ci = pipeline("bad");
    const a = await ci.submit("a", { size: 2 });
    await ci.submit("b", { size: 2 });
    await ci.end();
    await ci.approve(reviewer);
    const set = await ci.end({ only: true, plans: [a.plan.id], failedFiles: 1 });
    expect(set).toMatchObject({ complete: false, canMerge: false, status: "open", plans: { length: 2 } });
    expect(kinds(set)).toEqual(["failed-files"]);
  });

  test("a slow job of an earlier commit cannot complete the set with plans that are not its own", async () => {
    const ci = pipeline("slow");
    const old = await ci.submit("a", { size: 2 });
    await ci.submit("a", { size: 3 }, { commit: commitHash("second") });
    await expect(ci.end({ only: true, plans: [old.plan.id] })).rejects.toMatchObject({ code: "overtaken" });
    expect(await ci.read()).toMatchObject({ complete: false, commit: { id: commitHash("second") } });
  });

  test("a matrix is not complete without a plan that a job of another commit displaced", async () => {
    const ci = pipeline("displaced");
    const late = { commit: commitHash("earlier") };
    await ci.submit("empty");
    await ci.submit("prod", { size: 2 });
    await ci.submit("prod", { size: 3 }, late);
    await expect(ci.end()).rejects.toMatchObject({ code: "overtaken" });
    expect((await ci.read()).canMerge).toBe(false);

    await ci.submit("prod", { size: 2 });
    await expect(ci.end(late)).rejects.toMatchObject({ code: "overtaken" });
    await ci.end({ commit: commitHash("only docs") });
    await expect(ci.end()).rejects.toMatchObject({ code: "overtaken" });

    const empty = await ci.submit("empty");
    await ci.submit("prod", { size: 2 });
    expect(await ci.end()).toMatchObject({ complete: true, canMerge: false, plans: { length: 2 } });
    await ci.end({ only: true, plans: [empty.plan.id] });
    expect(await ci.end()).toMatchObject({ complete: true, plans: { length: 1 } });
  });

  test("neither closing a plan nor a token of other apps turns a set green", async () => {
    const ci = pipeline("shed");
    const dev = await ci.submit("dev");
    const prod = await ci.submit("prod", { size: 2 });
    await ci.end();
    const devOnly = limitedTo(house.admin, [{ pattern: "shed/dev", role: "operator" }]);
    await expect(ci.end({ only: true, plans: [dev.plan.id] }, devOnly)).rejects.toMatchObject({ status: 403 });
    await setPlanClosed(house.admin, prod.plan.id, true);
    expect(kinds(await ci.read())).toEqual(["closed"]);
    await ci.submit("prod", { size: 2 });
    await setPlanClosed(house.admin, prod.plan.id, false);
    await expect(ci.statuses()).resolves.toHaveLength(2);
  });

  test("an app that is planned again after its apply still shows what was applied", async () => {
    const ci = pipeline("again");
    const first = await ci.submit("a", { size: 2 });
    await ci.approve(reviewer);
    await first.apply();
    await ci.submit("a");
    expect(await ci.end()).toMatchObject({
      status: "applied",
      plans: [{ noChanges: true, appliedEarlier: [{ id: first.plan.id, counts: { change: 1 } }] }],
    });
  });

  test.each([commitHash("first"), undefined])(
    "a file that was applied can be submitted again, for commit %s",
    async (commit) => {
      const ci = pipeline(commit ? "kept" : "kept-unnamed");
      ci.origin.commit = commit;
      const a = await ci.submit("a", { size: 2 });
      await ci.end();
      await ci.approve(reviewer);
      await a.apply();
      expect((await a.submitAgain()).plan).toMatchObject({ id: a.plan.id, revision: 1 });
      expect(await ci.end({ plans: [a.plan.id], only: true })).toMatchObject({ status: "applied", canMerge: true });
    },
  );

  test("a branch's next change is another set once the last has been applied", async () => {
    const ci = pipeline("trunk");
    ci.origin.ref = "main";
    const first = await ci.submit("a", { size: 2 });
    await ci.approve(reviewer);
    await first.apply();
    expect((await ci.submit("b")).plan.changeSetId).toBe(first.plan.changeSetId);
    ci.origin.commit = commitHash("second");
    expect((await ci.submit("a", { size: 3 })).plan.changeSetId).not.toBe(first.plan.changeSetId);
  });
});

describe("one verdict", () => {
  test("is recorded for each plan under its own app's rule, and once", async () => {
    await saveRule(house.admin, { pattern: "rules/prod", approvals: 2 });
    const ci = pipeline("rules");
    for (const name of ["dev", "prod"]) await ci.submit(name, { size: 2 });
    const empty = await ci.submit("quiet");
    await ci.end();
    await ci.approve(reviewer);
    const set = await ci.approve(reviewer);
    expect(set.obstacles).toEqual([
      { kind: "approval", message: "rules/prod needs approval.", plans: [set.plans[1].id] },
    ]);
    expect((await getPlan(house.admin, empty.plan.id)).standing.verdicts).toEqual([]);
    expect(await ci.approve(second)).toMatchObject({ status: "approved", canMerge: true });
  });

  test("is all or none when a revision is no longer the latest, or is stale", async () => {
    const ci = pipeline("moved");
    for (const name of ["a", "b"]) await ci.submit(name, { size: 2 });
    const { id, plans } = await ci.read();
    await ci.submit("b", { size: 3 });
    const approval = reviewChangeSet(reviewer, id, { verdict: "approve", plans, body: "Fine." });
    await expect(approval).rejects.toMatchObject({ status: 409, code: "outdated" });
    await ci.store("b", { size: 9 });
    await house.sync();
    await expect(ci.approve(reviewer)).rejects.toMatchObject({ status: 409, code: "stale" });
    expect(await ci.statuses()).toEqual([
      ["a", "open"],
      ["b", "stale"],
    ]);
  });

  test("covers no plan that came after the reviewer read the set", async () => {
    const ci = pipeline("later");
    await ci.submit("a", { size: 2 });
    const { id, plans } = await ci.read();
    await ci.submit("b", { size: 2 });
    await reviewChangeSet(reviewer, id, { verdict: "approve", plans, body: "Fine." });
    expect((await ci.statuses()).map(([, status]) => status)).toEqual(["approved", "open"]);
  });

  test("is refused to an author and to a token", async () => {
    const ci = pipeline("own");
    await ci.submit("a", { size: 2 }, { author: "reviewer@example.com" });
    await ci.submit("quiet");
    await expect(ci.approve(reviewer)).rejects.toMatchObject({ status: 403, code: "author" });
    await expect(ci.approve(house.admin)).rejects.toMatchObject({ status: 403 });
  });

  test("passes over what the reviewer may only see, and tells nothing of what they may not", async () => {
    const ci = pipeline("hidden");
    await ci.submit("vault", { size: 2, outputs: { address: "new" } });
    await ci.submit("staging", { size: 2 });
    await ci.submit("dev", { size: 2, reads: ["vault"] });
    await ci.end();
    const limited = limitedTo(reviewer, [
      { pattern: "hidden/dev", role: "reviewer" },
      { pattern: "hidden/staging", role: "viewer" },
    ]);
    const set = await ci.approve(limited);
    expect(set).toMatchObject({ coversEverything: false, status: "open", counts: { change: 2 } });
    expect(set.plans.map(({ status, after }) => [status, after])).toEqual([
      ["open", []],
      ["approved", []],
    ]);
    expect(JSON.stringify(set)).not.toContain("vault");
    const stranger = limitedTo(reviewer, [{ pattern: "elsewhere", role: "reviewer" }]);
    await expect(ci.read(stranger)).rejects.toMatchObject({ status: 404 });
  });
});

test("the inbox lists a set once, on whichever page, and a lone plan as itself", async () => {
  const ci = pipeline("inbox");
  await ci.submit("a", { size: 2 });
  const lone = await ci.submit("lone", { size: 2 }, { ref: "pull/8" });
  const { plan } = await ci.submit("b", { size: 2 });
  const filter = { view: "waiting", q: "inbox/", limit: 1 } as const;
  const first = await listInbox(reviewer, filter);
  const rest = await listInbox(reviewer, { ...filter, cursor: first.next! });
  expect(first.items).toMatchObject([{ set: { set: { id: plan.changeSetId }, members: { length: 2 } } }]);
  expect(rest).toMatchObject({ items: [{ set: undefined, plans: [{ plan: { id: lone.plan.id } }] }], next: null });
  expect((await listInbox(reviewer, { q: "#8" })).items).toMatchObject([{ id: lone.plan.changeSetId }]);
  const ofRepository = await listInbox(reviewer, { q: ci.origin.repository!.split("/").slice(-2).join("/") });
  expect(ofRepository.items.map(({ id }) => id)).toContain(plan.changeSetId);
  await ci.approve(reviewer);
  expect(await listInbox(reviewer, filter)).toMatchObject({ items: [{ id: lone.plan.changeSetId }], next: null });
});

describe("what needs no approval", () => {
  test("a plan that changes nothing, which passes the gate as often as it is asked", async () => {
    const ci = pipeline("empty");
    const check = entry("data.http.health", null, {}, { actions: ["read"] });
    const drift = entry("box.a", { size: 1 }, { size: 5 });
    const unchanged = entry("box.a", { size: 1 }, { size: 1 }, { actions: ["no-op"] });
    const empty = await ci.submit("a", { rest: { resource_changes: [unchanged, check], resource_drift: [drift] } });
    expect(empty.standing).toMatchObject({ status: "approved", approvalsNeeded: 0 });
    for (const view of ["waiting", "active"] as const)
      expect((await listPlans(reviewer, { view, app: empty.app.id })).items).toEqual([]);
    await empty.apply();
    await empty.apply();
    expect(await ci.end()).toMatchObject({ status: "applied", canMerge: true });
  });

  const same = { size: 1 };
  test.each([
    ["an import", { resource_changes: [entry("box.a", same, same, { actions: ["no-op"], importing: { id: "a" } })] }],
    [
      "a move",
      { resource_changes: [{ ...entry("box.b", same, same, { actions: ["no-op"] }), previous_address: "box.a" }] },
    ],
    ["a forget", { resource_changes: [entry("box.a", same, null, { actions: ["forget"] })] }],
    ["an output", { output_changes: { host: { actions: ["create"], after: "a" } } }],
    ["an action", { action_invocations: [{ address: "action.run.a", type: "run" }] }],
    ["refresh-only drift", { resource_changes: undefined, resource_drift: [entry("box.a", same, { size: 2 })] }],
    ["an error", { errored: true }],
  ])("but not %s", async (name, rest) => {
    const { standing, revision } = await pipeline(name.replace(/\W/g, "-")).submit("a", { rest });
    expect([standing.status, revision.noChanges]).toEqual(["open", false]);
  });

  test("a rule may ask for none, though not for a high finding, nor against a stricter rule", async () => {
    await saveRule(house.admin, { pattern: "free/*", approvals: 0 });
    await saveRule(house.admin, { pattern: "free/strict", approvals: 1 });
    const ci = pipeline("free");
    const drop = entry("aws_db_instance.main", { id: "main" }, null);
    await ci.submit("risky", { rest: { resource_changes: [drop] } });
    await ci.submit("strict", { size: 2 });
    await (await ci.submit("plain", { size: 2 })).apply();
    expect(await ci.statuses()).toEqual([
      ["plain", "applied"],
      ["risky", "open"],
      ["strict", "open"],
    ]);
  });
});
