import { afterAll, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { editOf } from "@/lib/core/types/edit";
import { addComment, editComment } from "./comments";
import { editPlan } from "./edit";
import { editRule, ruleEdit, saveRule } from "./rules";
import { refused, resize, setUpReviews } from "./testing";
import { addRevision } from "./upload";

const house = await startRuntime();
const { author, first, submit } = await setUpReviews(house);
const conflict = refused(409, "edit-conflict");

afterAll(() => house.close());

test("an edit of a plan leaves the other field alone, and does not replace a title that it has not seen", async () => {
  const loaded = { title: "Resize", description: "One\r\ntwo" };
  const id = await submit("edited.tfstate", resize(2), loaded);
  await editPlan(first, id, { description: "Theirs" });
  const { plan } = await editPlan(author, id, editOf(loaded, { title: "Mine", description: "One\ntwo" }));
  expect(plan).toMatchObject({ title: "Mine", description: "Theirs" });
  await expect(editPlan(first, id, editOf(loaded, { title: "Late" }))).rejects.toMatchObject(conflict);
});

test("a title that the command found names a new plan, and never replaces an edited one", async () => {
  const meta = { ref: "pull/1", detectedTitle: "From the commit" };
  const id = await submit("detected.tfstate", resize(2), meta);
  await editPlan(first, id, { title: "Edited", expected: { title: meta.detectedTitle } });
  expect((await addRevision(author, id, resize(3), meta)).plan.title).toBe("Edited");
});

test("a comment's edit from an older tab is refused, and a repeat is not", async () => {
  const planId = await submit("commented.tfstate");
  const { id } = await addComment(first, planId, { body: "First" });
  const edit = (text: string) => editComment(first, planId, id, text, { body: "First" });
  await edit("Second");
  await expect(edit("Third")).rejects.toMatchObject(conflict);
  expect(await edit("Second")).toMatchObject({ body: "Second", earlier: [{ body: "First" }] });
});

test("an edit of a rule resets no other setting, and does not undo one that it has not seen", async () => {
  const loaded = await saveRule(house.admin, { pattern: "prod-*" });
  const edit = (typed: Partial<typeof loaded>) =>
    editRule(house.admin, loaded.id, ruleEdit.parse(editOf(loaded, { ...loaded, ...typed })));
  await edit({ approvals: 3, requireGate: true });
  expect(await edit({ resolveThreads: true })).toMatchObject({ approvals: 3, requireGate: true, resolveThreads: true });
  await expect(edit({ approvals: 2 })).rejects.toMatchObject(conflict);
});
