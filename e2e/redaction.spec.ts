import { expect, type Page, test } from "@playwright/test";
import { fixture } from "./harness/installation";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallState } from "./harness/states";

const SECRET = "walnut-harbour-known-77";

let house: Statehouse;

test.beforeAll(async () => {
  house = await startStatehouse();
  const db = { attributes: { password: SECRET }, marked: ["password"] };
  await house.store.put("shop.tfstate", smallState(1, { db }));
  await house.sync();
});

test.afterAll(() => house.stop());

async function redact(page: Page, kind: string) {
  await page.getByRole("button", { name: `Redact ${kind}` }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Redact", exact: true }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

test("a pasted secret is masked, and a comment, a note and an earlier title are redacted", async ({ browser }) => {
  const body = fixture("plans/basic-crud/plan.json").toString();
  const { id } = await house.api("/plans?key=shop.tfstate&title=Private+title", { body });
  await house.api(`/plans/${id}`, { method: "PATCH", body: { title: `Rotate ${SECRET}` } });
  const reviewer = await house.signIn(browser, "reviewer");
  await reviewer.goto(`/plans/${id}`);
  await expect(reviewer.getByRole("heading", { name: "Rotate (sensitive)" })).toBeVisible();

  const thread = reviewer.getByRole("group", { name: "Thread on the plan" });
  const send = reviewer.getByRole("button", { name: "Comment", exact: true });
  // Typed again until the page's scripts are there to take it.
  await expect(async () => {
    await reviewer.getByLabel("Write a comment on the plan").fill(`Private: it was ${SECRET} before`);
    await expect(send).toBeEnabled({ timeout: 1000 });
  }).toPass();
  await send.click();
  await expect(thread).toContainText("it was (sensitive) before");
  await expect(thread.getByRole("status")).toContainText("Secrets are masked here");
  await expect.poll(() => reviewer.evaluate(() => JSON.stringify(localStorage))).not.toContain(SECRET);

  await reviewer.getByRole("button", { name: "Approve", exact: true }).click();
  await reviewer.getByLabel("Note (optional)").fill("Private note");
  await reviewer.getByRole("button", { name: "Approve revision 1" }).click();
  await expect(reviewer.getByRole("dialog")).toHaveCount(0);
  await expect(reviewer.getByRole("button", { name: "Redact earlier title" })).toHaveCount(0);
  await redact(reviewer, "comment");
  await expect(thread).toContainText("Redacted by reviewer at");

  const admin = await house.signIn(browser, "admin");
  await admin.goto(`/plans/${id}`, { waitUntil: "networkidle" });
  await redact(admin, "note");
  await redact(admin, "earlier title");
  const conversation = admin.getByRole("region", { name: "Conversation" });
  await expect(conversation).toContainText("Note redacted by admin at");
  await expect(conversation).toContainText("Earlier title redacted by admin at");
  await expect(conversation).not.toContainText("Private");
  await expectAccessible(admin);
  expect((await house.api(`/plans/${id}`)).status).toBe("approved");

  await admin.goto("/audit");
  const log = admin.getByRole("list", { name: "Audit entries" });
  await expect(log).toContainText("redacted a comment on Rotate (sensitive) for shop");
  await expect(log).not.toContainText("Private");
});
