import { createHash } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { recordAudit } from "@/lib/access/audit/record";
import { deliveries } from "@/lib/access/notifications/tables";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import { entry } from "@/lib/core/diff/testing";
import { auditFile } from "@/lib/insight/audit/export";
import { entryJson } from "@/lib/insight/audit/json";
import { exportAudit, listAudit, verifyAudit } from "@/lib/insight/audit/service";
import type { Context } from "@/lib/platform/runtime/context";
import { addComment, editComment, listComments } from "@/lib/review/plans/comments";
import { editPlan, setPlanClosed } from "@/lib/review/plans/edit";
import { getPlan } from "@/lib/review/plans/service";
import { timelineOf } from "@/lib/review/plans/timeline";
import { addRevision, submitPlanByHint } from "@/lib/review/plans/upload";
import { submitReview } from "@/lib/review/plans/verdicts";
import { redactComment, redactTimelineEntry } from "@/lib/review/redaction/service";
import { appAt } from "@/lib/state/apps/naming";
import { releaseLock } from "@/lib/state/locks/service";
import { everythingStored } from "@/lib/state/masking/testing";
import { downloadRaw } from "@/lib/state/reveal/service";
import { lockState } from "@/lib/writes/backend/locking";
import { writeState } from "@/lib/writes/backend/state";
import { rollBack } from "@/lib/writes/rollback/service";

const house = await startRuntime();
const { runtime, admin } = house;
const author = await house.person("reviewer", "author");
const reviewer = await house.person("reviewer");
// It refuses everything, so that deliveries stay queued.
const receiver = await startReceiver((response) => response.writeHead(503).end());
await createWebhook(admin, { url: receiver.url });

afterAll(async () => {
  await house.close();
  receiver.close();
});

const bytesOf = (document: unknown) => Buffer.from(JSON.stringify(document));
const planOf = (...changes: unknown[]) => bytesOf({ format_version: "1.2", resource_changes: changes });
const resize = planOf(entry("box.a", { size: 1 }, { size: 2 }));
const logOf = async (app: string, action?: string) =>
  (await listAudit(admin, { app, action, limit: 1000 })).items.map(entryJson);
const timeline = async (who: Context, id: string) => timelineOf(who, (await getPlan(who, id)).plan);

async function teach(key: string, password: string) {
  await house.store.put(key, smallState(1, { db: { attributes: { password }, marked: ["password"] } }));
  await house.sync();
}

async function submit(key: string, meta = {}, bytes = resize) {
  await house.store.put(key, smallState(1));
  return (await submitPlanByHint(author, { key }, bytes, meta)).plan.id;
}

async function exported(who: Context, exact = false) {
  const text = await auditFile(await exportAudit(who, {}, "jsonl", exact), "jsonl").text();
  const lines = text.trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line)).reverse();
}

/** As docs/guides/audit.md says to. */
function unsound(lines: Awaited<ReturnType<typeof exported>>) {
  return lines.filter((e, index) => {
    const who = [e.actorKind, e.actorId, e.actor, e.ip, e.userAgent];
    const what = [e.action, e.outcome, e.phrase, e.appId, e.app, e.appName, e.subject, e.subjectHref];
    const fields = [lines[index - 1]?.hash ?? "", e.seq, e.at, ...who, ...what, JSON.stringify(e.details)];
    return createHash("sha256").update(JSON.stringify(fields)).digest("hex") !== e.hash;
  });
}

/** Types `word` wherever text can be typed about an app. */
async function typeEverywhere(key: string, word: string) {
  const say = (what: string) => `${what} ${word} here`;
  await house.store.put(key, smallState(1, { one: { attributes: { size: 1 } } }));
  await house.sync();
  const to = (await house.app(key)).headId!;
  await house.store.put(key, smallState(2, { one: { attributes: { size: 2 } } }));
  await house.sync();
  const app = await house.app(key);
  const request = { to, expectedHead: app.headId, reason: say("undo") };
  const rollback = await rollBack(admin, app.id, request, "once");
  await house.sync();
  await downloadRaw(admin, app.id, to, say("repair"));

  const place = appAt(runtime.sources[0]!, key);
  const lock = (ID: string) => bytesOf({ ID, Operation: "OperationTypeApply", Who: say("ci"), Info: say("job") });
  await lockState(admin, place, lock("first"));
  const write = writeState(admin, place, undefined, async () => ({ bytes: smallState(9), intact: true }));
  await expect(write).rejects.toMatchObject({ code: "locked" });
  await releaseLock(admin, { app: app.id, id: "first", reason: say("stuck") });
  await lockState(admin, place, lock("second"));

  const link = `https://ci.example/run?key=${word}`;
  const meta = { title: say("first"), description: say("about"), ref: say("ref") };
  const links = { commit: link, pullRequest: link, ciUrl: link };
  const address = `box.a[${JSON.stringify(word)}]`;
  const changes = planOf({ ...entry("box.a", { size: 1 }, { size: 2 }), address, index: word });
  const { plan } = await submitPlanByHint(author, { key }, changes, { ...meta, ...links });
  await editPlan(author, plan.id, { title: say("second") });
  const { id } = await addComment(reviewer, plan.id, { body: say("comment"), address, path: ["size"], draftId: "d" });
  await editComment(reviewer, plan.id, id, say("edit"));
  await submitReview(reviewer, plan.id, { revision: 1, verdict: "approve", body: say("note") });
  return { planId: plan.id, appId: app.id, rollbackId: rollback.id, request };
}

async function expectMasked(key: string, secret: string, typed: Awaited<ReturnType<typeof typeEverywhere>>) {
  expect((await everythingStored(runtime)).match(new RegExp(`.{0,120}${secret}`, "g"))).toBeNull();
  const { plan, standing } = await getPlan(admin, typed.planId);
  expect(plan).toMatchObject({ title: "second (sensitive) here", ciUrl: "https://ci.example/run?key=(sensitive)" });
  expect(standing.status).toBe("approved");
  expect((await listComments(admin, typed.planId, { limit: 9 })).items).toMatchObject([
    { body: "edit (sensitive) here", earlier: [{ body: "comment (sensitive) here" }] },
  ]);
  expect(await logOf(key, "plan.submit")).toMatchObject([{ subject: "second (sensitive) here" }]);
  const reasons = { "rollback.complete": "undo", "state.download": "repair", "lock.release": "stuck" };
  for (const [action, start] of Object.entries(reasons))
    expect(await logOf(key, action)).toMatchObject([{ details: { reason: `${start} (sensitive) here` } }]);
  expect((await rollBack(admin, typed.appId, typed.request, "once")).id).toBe(typed.rollbackId);
}

describe("typed text", () => {
  test("is stored and sent without a known secret", async () => {
    const secret = "walnut-harbour-known-77";
    await teach("known-vault.tfstate", secret);
    await expectMasked("known.tfstate", secret, await typeEverywhere("known.tfstate", secret));
    expect(JSON.stringify(receiver.requests)).not.toContain(secret);
  });

  test("loses a secret that is learned later, and keeps its approval and its thread's place", async () => {
    const secret = "maple-lantern-later-42";
    const typed = await typeEverywhere("later.tfstate", secret);
    expect((await getPlan(admin, typed.planId)).plan.title).toContain(secret);
    await teach("later-vault.tfstate", secret);
    await expectMasked("later.tfstate", secret, typed);
    const [comment] = (await listComments(admin, typed.planId, { limit: 1 })).items;
    expect(comment).toMatchObject({ outdated: false, path: ["size"] });
    expect(unsound(await exported(admin))).toEqual([]);
  });

  test("is still found by a second secret after a scrub", async () => {
    const id = await submit("twice.tfstate", { title: "cedar-pebble-one-11" });
    await addComment(author, id, { body: "and birch-meadow-two-22" });
    await teach("one.tfstate", "cedar-pebble-one-11");
    await teach("two.tfstate", "birch-meadow-two-22");
    expect(await everythingStored(runtime)).not.toMatch(/cedar-pebble|birch-meadow/);
  });

  test("loses a token, and a secret of the very plan that it comes with", async () => {
    const password = "otter-violin-own-93";
    const change = entry("box.a", { password: "before-it-was" }, { password });
    const title = `Set ${password} with ghp_${"a1B2c3".repeat(6)}`;
    const id = await submit("own.tfstate", { title }, planOf(change));
    expect((await getPlan(admin, id)).plan.title).toBe("Set (sensitive) with (sensitive)");
  });
});

describe("redaction", () => {
  test("removes a comment with its history, by its author or an admin, on a closed plan too", async () => {
    const id = await submit("comments.tfstate");
    const first = await addComment(reviewer, id, { body: "private first" });
    await editComment(reviewer, id, first.id, "private second");
    const reply = await addComment(author, id, { body: "private reply", replyTo: first.id });
    await expect(redactComment(author, id, first.id)).rejects.toMatchObject({ status: 403 });
    await redactComment(reviewer, id, first.id);
    await setPlanClosed(author, id, true);
    await redactComment(admin, id, reply.id);
    await redactComment(admin, id, first.id);
    expect((await listComments(admin, id, { limit: 9 })).items).toMatchObject([
      { body: "", earlier: [], redacted: { by: "reviewer" } },
      { body: "", threadId: first.id, redacted: { by: admin.actor.displayName } },
    ]);
    await expect(editComment(reviewer, id, first.id, "again")).rejects.toMatchObject({ code: "redacted" });
    const log = await logOf("comments.tfstate", "plan.comment-redact");
    expect(log.map(({ outcome }) => outcome)).toEqual(["ok", "ok", "refused"]);
    expect(await everythingStored(runtime)).not.toMatch(/private (first|second|reply)/);
  });

  test("removes a note and an earlier title, from queued notifications too, and keeps the verdict", async () => {
    const id = await submit("titles.tfstate", { title: "Private “title”" });
    await submitReview(reviewer, id, { revision: 1, verdict: "approve", body: "Private note" });
    await addRevision(author, id, resize, { title: "Public title" });
    const [note] = (await timeline(reviewer, id)).filter(({ canRedact }) => canRedact);
    const [title] = (await timeline(author, id)).filter(({ canRedact }) => canRedact);
    await expect(redactTimelineEntry(author, id, note!.id)).rejects.toMatchObject({ status: 403 });
    await expect(redactTimelineEntry(reviewer, id, title!.id)).rejects.toMatchObject({ status: 403 });
    await expect(redactTimelineEntry(admin, id, "event-0")).rejects.toMatchObject({ status: 404 });
    expect(await redactTimelineEntry(reviewer, id, note!.id)).toMatchObject({ kind: "approve", canRedact: false });
    expect(await redactTimelineEntry(author, id, title!.id)).toMatchObject({
      text: "changed the title.",
      redacted: { by: "author" },
    });
    expect((await getPlan(admin, id)).standing.status).toBe("approved");
    expect(await everythingStored(runtime)).not.toContain("Private");
    const notices = (await runtime.db.select().from(deliveries)).map(({ notice }) => notice.text);
    expect(notices).toContain("reviewer approved Public title for titles");
  });
});

test("an entry that holds a secret itself is shown masked, and still verifies", async () => {
  const secret = "heron-copper-entry-58";
  const id = await submit("old.tfstate", { title: "Before" });
  const subject = { label: `Use ${secret}`, href: `/plans/${id}` };
  const event = { action: "plan.edit", phrase: "edited {subject}", subject, details: { reason: `for ${secret}` } };
  const app = await house.app("old.tfstate");
  await runtime.db.transaction((tx) => recordAudit(tx, author, { ...event, app }));
  await teach("old-vault.tfstate", secret);

  const shown = { subject: "Use (sensitive)", details: { reason: "for (sensitive)" } };
  expect(await logOf("old.tfstate", "plan.edit")).toMatchObject([shown]);
  const lines = await exported(reviewer);
  expect(JSON.stringify(lines)).not.toContain(secret);
  expect(unsound(lines)).toMatchObject([{ masked: true, subject: "Use (sensitive)", shown }]);
  expect(await auditFile(await exportAudit(reviewer, {}, "csv"), "csv").text()).not.toContain(secret);
  await expect(exported(reviewer, true)).rejects.toMatchObject({ status: 403 });
  expect(unsound(await exported(admin, true))).toEqual([]);
  expect((await verifyAudit(admin)).ok).toBe(true);

  await editPlan(author, id, { title: "Today" });
  await redactTimelineEntry(author, id, (await timeline(author, id)).at(-1)!.id);
  expect(await logOf("old.tfstate", "plan.edit")).toMatchObject([{ subject: "Today" }, { subject: "Today" }]);
  expect(JSON.stringify(await exported(reviewer))).not.toContain("Use (sensitive)");
});
