import { afterAll, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { updateUser } from "@/lib/admin/people/users";
import { setPlanClosed } from "./edit";
import { resize, setUpReviews } from "./testing";
import { addRevision, submitPlanByHint } from "./upload";
import { submitReview, withdrawReview } from "./verdicts";

const house = await startRuntime();
const { author, first, second, store, submit, approve, standingOf, statusOf } = await setUpReviews(house);

afterAll(() => house.close());

const again = async (key, bytes = resize(2), meta = {}) =>
  (await submitPlanByHint(author, { key }, bytes, meta)).plan.id;

async function objectedTo(key, objector = first) {
  const id = await submit(key);
  await submitReview(objector, id, { revision: 1, verdict: "request-changes" });
  return id;
}

test("a request for changes follows the same changes into a new plan, until its reviewer approves them", async () => {
  const id = await objectedTo("closed.tfstate");
  await setPlanClosed(author, id, true);
  const twin = await again("closed.tfstate", resize(2, { timestamp: "2030-01-01T00:00:00Z" }), { ref: "other" });
  expect((await approve(second, twin)).standing).toMatchObject({
    status: "changes-requested",
    reasons: ["first requested changes to another plan that does exactly the same."],
    verdicts: [{ name: "second" }, { name: "first", planId: id, lapsed: null }],
  });
  expect(await statusOf(await again("closed.tfstate", resize(3)))).toBe("open");
  expect(await statusOf(await submit("another-app.tfstate"))).toBe("open");

  expect((await approve(first, twin)).standing.status).toBe("approved");
  await setPlanClosed(author, id, false);
  expect(await standingOf(id)).toMatchObject({
    status: "open",
    verdicts: [{ lapsed: "They have since approved the same changes in another plan." }],
  });
});

test("it can be withdrawn from the new plan, and ends with its reviewer's account", async () => {
  const id = await objectedTo("withdrawn.tfstate");
  const twin = await again("withdrawn.tfstate");
  await withdrawReview(first, twin);
  expect([await statusOf(id), await statusOf(twin)]).toEqual(["open", "open"]);

  const leaver = await house.person("reviewer", "leaver");
  await objectedTo("left.tfstate", leaver);
  await updateUser(house.admin, leaver.actor.id, { disabled: true });
  expect(await statusOf(await again("left.tfstate"))).toBe("open");
});

test("it comes back with the changes it was about, even after its reviewer approved others", async () => {
  const id = await objectedTo("back.tfstate");
  await addRevision(author, id, resize(3));
  expect((await approve(first, id, 2)).standing.status).toBe("approved");
  expect((await addRevision(author, id, resize(2))).standing.status).toBe("changes-requested");
  expect((await withdrawReview(first, id)).standing.status).toBe("open");
});

test("it outlasts a write to the state that leaves the changes as they were", async () => {
  const id = await objectedTo("rebased.tfstate");
  await store("rebased.tfstate", 2);
  expect((await addRevision(author, id, resize(2))).standing.status).toBe("changes-requested");
});
