import { afterAll, describe, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { entry } from "@/lib/core/diff/testing";
import { addComment, editComment, listComments, resolveThread } from "./comments";
import { comparePlanRevisions } from "./compare";
import { editPlan } from "./edit";
import { findPlan, openReview } from "./screen";
import { pending, planOf, refused, setUpReviews } from "./testing";
import { addRevision } from "./upload";
import { submitReview } from "./verdicts";
import { markViewed } from "./viewed";

const house = await startRuntime();
const { author, first, second, submit, open } = await setUpReviews(house);

afterAll(() => house.close());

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
    await markViewed(first, id, { revision: 1, keys: ["box.a", "box.b"], viewed: true });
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
    expect(findings.find(({ address }) => address.includes("security_group"))!.path).toBeUndefined();

    const group = changes.find(({ type }) => type === "aws_security_group")!;
    const { path, label } = group.attributes[0]!;
    await addComment(first, id, { body: "Better", address: group.key, path, since: 1 });
    const { state } = await openReview(first, await findPlan(first, id), { since: 1 }, new URLSearchParams());
    expect(state.threads).toMatchObject([{ key: group.key, path, anchor: { label } }]);
  });
});
