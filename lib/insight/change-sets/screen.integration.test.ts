import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { stateWith } from "@/lib/core/diff/testing";
import type { Context } from "@/lib/platform/runtime/context";
import { getChangeSet } from "@/lib/review/change-sets/service";
import { commitHash, pipelineIn } from "@/lib/review/change-sets/testing";
import { reviewChangeSet, withdrawSetReview } from "@/lib/review/change-sets/verdicts";
import { saveRule } from "@/lib/review/plans/rules";
import { bytesOf } from "@/lib/review/plans/testing";
import { redactTimelineEntry } from "@/lib/review/redaction/service";
import {
  addSetComment,
  editSetComment,
  listSetComments,
  redactSetComment,
  resolveSetThread,
} from "@/lib/review/set-threads/service";
import { openChangeSet } from "./screen";
import { getSetState, setHasChanged } from "./state";

let house: TestRuntime;
let bucket: string;
let reviewer: Context;

beforeAll(async () => {
  const created = await createBucket();
  bucket = created.name;
  house = await startRuntime(created.env);
  reviewer = await house.person("reviewer");
});
afterAll(() => house?.close());

const limitedTo = (who: Context, grants): Context => ({ ...who, actor: { ...who.actor, role: null, grants } });

/** Each app's one resource goes to the given size. */
async function setOf(folder: string, sizes: Record<string, number>) {
  const ci = pipelineIn(folder, house, bucket);
  async function push(commit: string, planned: Record<string, number>) {
    ci.origin.commit = commitHash(commit);
    for (const [name, size] of Object.entries(planned)) await ci.submit(name, { size });
    return ci.end();
  }
  const { id, plans } = await push("first", sizes);
  const spot = (index: number) => ({ appId: plans[index]!.app.id, address: "box.a", section: "changes" as const });
  return { ci, id, plans, push, spot };
}

test("a returning reviewer is shown only what differs, and can ask for everything", async () => {
  const { ci, id, push } = await setOf("again", { a: 2, b: 2, gone: 2, idle: 1 });
  await ci.approve(reviewer);
  expect((await openChangeSet(reviewer, id)).view).toBe("only");
  await push("second", { a: 2, b: 3, added: 2, idle: 1 });

  const { view, folded, details, left } = await openChangeSet(reviewer, id);
  expect([view, left]).toEqual(["since", ["again/gone"]]);
  expect(folded.changes.map(({ id, sentence }) => [sentence, details[id]?.runs[0]?.rows])).toMatchObject([
    ["again/added updates size of box.a", [{ before: 1, after: 2 }]],
    ["again/b revises the plan for box.a", [{ before: 2, after: 3 }]],
  ]);
  const all = await openChangeSet(reviewer, id, true);
  expect(all.folded.changes.map(({ shares }) => shares.length)).toEqual([1, 2]);
  expect((await openChangeSet(house.admin, id)).view).toBe("only");
});

test("a poll answers nothing until something happens, and a verdict is withdrawn from all but what is applied", async () => {
  const { ci, id } = await setOf("poll", { a: 2, b: 2 });
  const first = await ci.submit("a", { size: 2 });
  const { stamp } = (await openChangeSet(reviewer, id)).state;
  await ci.approve(reviewer);
  expect(await setHasChanged(reviewer, id, stamp)).toBe(true);
  const approved = await getSetState(reviewer, id);
  expect(approved?.plans.map(({ ownVerdict }) => ownVerdict)).toEqual(["approve", "approve"]);
  await expect.poll(async () => setHasChanged(reviewer, id, (await getSetState(reviewer, id)).stamp)).toBe(false);
  const stranger = limitedTo(reviewer, [{ pattern: "other/*", role: "reviewer" }]);
  expect(await setHasChanged(stranger, id, approved.stamp)).toBe(true);
  await expect(getSetState(stranger, id)).rejects.toMatchObject({ status: 404 });

  await first.apply();
  await withdrawSetReview(reviewer, id);
  expect(await ci.statuses()).toEqual([
    ["a", "applied"],
    ["b", "open"],
  ]);
  await expect(withdrawSetReview(reviewer, id)).rejects.toMatchObject({ code: "no-verdict" });
});

test("a verdict's note is shown once, and redacting it leaves no copy", async () => {
  const { id, plans } = await setOf("note", { a: 2, b: 2 });
  await reviewChangeSet(reviewer, id, { verdict: "request-changes", plans, body: "Too large." });
  const [note, ...others] = (await openChangeSet(reviewer, id)).state.notes;
  expect([note?.body, note?.planIds.length, others]).toEqual(["Too large.", 2, []]);
  await redactTimelineEntry(reviewer, note!.planIds[0]!, note!.id);
  expect((await openChangeSet(reviewer, id)).state.notes).toMatchObject([{ body: "", redacted: {} }]);
});

describe("threads", () => {
  test("hold back only the apps that they concern, across a push, until they are resolved", async () => {
    await saveRule(house.admin, { pattern: "held/*", resolveThreads: true });
    const { ci, id, push, spot } = await setOf("held", { a: 2, b: 2 });
    const onChange = await addSetComment(reviewer, id, { body: "Why?", on: [spot(0)] });
    await ci.approve(reviewer);
    await push("second", { a: 2, b: 2 });
    expect(await ci.statuses()).toEqual([
      ["a", "open"],
      ["b", "approved"],
    ]);

    const reply = await addSetComment(house.admin, id, { body: "Load.", replyTo: onChange.id });
    await resolveSetThread(house.admin, id, reply.id, true);
    expect((await ci.read()).canMerge).toBe(true);
    await addSetComment(reviewer, id, { body: "Wait for Monday." });
    const { plans } = await push("third", { a: 2, b: 2, later: 2 });
    expect(plans.map(({ standing }) => standing.unresolvedThreads)).toEqual([1, 1, 1]);
  });

  test("tell of no hidden app, and neither does the rest of the page", async () => {
    const { id, plans, spot } = await setOf("part", { open: 2, zebra: 2 });
    const limited = limitedTo(await house.person("reviewer", "limited"), [{ pattern: "part/open*", role: "reviewer" }]);
    const shared = await addSetComment(reviewer, id, { body: "On both.", on: [spot(0), spot(1)] });
    const hidden = await addSetComment(reviewer, id, { body: "On zebra.", on: [spot(1)] });

    const screen = await openChangeSet(limited, id);
    expect(JSON.stringify(screen)).not.toMatch(new RegExp(`zebra|${plans[1]!.id}|${plans[1]!.app.id}`));
    expect(screen.folded.summary).toBe("part/open updates size of box.a.");
    expect(screen.state.threads).toMatchObject([{ id: shared.id, canReply: true, canResolve: false }]);
    await expect(addSetComment(limited, id, { body: "Hm.", replyTo: hidden.id })).rejects.toMatchObject({
      status: 404,
    });
    await expect(addSetComment(limited, id, { body: "Hm.", on: [spot(1)] })).rejects.toMatchObject({ code: "invalid" });
    await expect(resolveSetThread(limited, id, shared.id, true)).rejects.toMatchObject({ status: 403 });

    await addSetComment(limited, id, { body: "On all that I may review." });
    const { members } = await getChangeSet(reviewer, id);
    expect(members.map(({ standing }) => standing.unresolvedThreads)).toEqual([2, 2]);
  });

  test("are edited by their writer, scrubbed of a secret that is learned later, and redacted", async () => {
    const { id } = await setOf("typed", { a: 2, b: 2 });
    const listed = async () => (await listSetComments(reviewer, id, { limit: 10 })).items;
    const draft = { body: "Try lantern-orchard-meadow.", draftId: "one" };
    const comment = await addSetComment(reviewer, id, draft);
    await addSetComment(reviewer, id, draft);
    await expect(editSetComment(house.admin, id, comment.id, { body: "Mine." })).rejects.toMatchObject({ status: 403 });
    await editSetComment(reviewer, id, comment.id, { body: "Use lantern-orchard-meadow." });

    await house.store.put(
      "typed/b.tfstate",
      bytesOf(stateWith([["box.a", { password: "lantern-orchard-meadow" }]], { serial: 9 })),
    );
    await house.sync();
    await expect.poll(listed).toMatchObject([{ body: "Use (sensitive).", earlier: [{ body: "Try (sensitive)." }] }]);
    expect((await addSetComment(reviewer, id, { body: "So lantern-orchard-meadow?" })).body).toBe("So (sensitive)?");
    expect(await redactSetComment(house.admin, id, comment.id)).toMatchObject({ body: "", earlier: [] });
  });
});
