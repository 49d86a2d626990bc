import { expect, type Page, test } from "@playwright/test";
import { fixture, storeEstate } from "./harness/installation";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";

const TABLE = "module.shop.aws_dynamodb_table.orders";
const QUEUE = "module.shop.aws_sqs_queue.orders";

const pending = (number: number) => fixture(`estate/shop-prod/plans/pending-${number}.plan.json`);
const change = (page: Page, key: string) => page.getByRole("article", { name: key, exact: true });
const standing = (page: Page) => page.getByRole("status", { name: "Standing" });
const bar = (page: Page) => page.getByRole("region", { name: "Your review" });

let house: Statehouse;
let appId: string;

test.beforeAll(async () => {
  house = await startStatehouse();
  await storeEstate(house.store, ["shop-prod"]);
  await house.sync();
  appId = await house.appId("shop-prod.tfstate");
});

test.afterAll(() => house.stop());

async function drop(page: Page, name: string, bytes: Buffer) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], fileName));
      return transfer;
    },
    [name, bytes.toString()] as const,
  );
  // Dropped again until the page's scripts are there to take it.
  await expect(async () => {
    await page.dispatchEvent("main", "drop", { dataTransfer });
    await expect(page.getByRole("dialog").getByText(name, { exact: true })).toBeVisible({ timeout: 1000 });
  }).toPass();
}

test("two people take a plan from upload, through a re-plan, to approval", async ({ browser }) => {
  const author = await house.signIn(browser, "reviewer", "author");
  const reviewer = await house.signIn(browser, "reviewer");
  let path = "";

  await test.step("the author drops a plan on the app's page", async () => {
    await reviewer.goto("/plans?view=waiting");
    await expect(reviewer.getByText("Nothing is waiting for you")).toBeVisible();
    await author.goto(`/apps/${appId}/plans`);
    await drop(author, "saved.tfplan", Buffer.from("PK\x03\x04"));
    await author.getByLabel("Title", { exact: true }).fill("Rework <b>orders</b>");
    await author.getByRole("button", { name: "Submit for review" }).click();
    await expect(author.getByRole("dialog").getByRole("alert")).toContainText("binary plan file");
    await drop(author, "pending.json", pending(1));
    await author.getByRole("button", { name: "Submit for review" }).click();
    await expect(author.getByRole("heading", { name: "Rework <b>orders</b>" })).toBeVisible();
    await expect(bar(author)).toContainText("You authored this plan");
    await expect(author.getByRole("button", { name: "Approve" })).toHaveCount(0);
    path = new URL(author.url()).pathname;
  });

  await test.step("it reaches the reviewer's inbox, and its mistakes are on the first screen", async () => {
    await reviewer.getByRole("link", { name: "Rework <b>orders</b>" }).click();
    const findings = reviewer.getByRole("region", { name: "Findings" });
    for (const name of ["aws_dynamodb_table", "aws_security_group", "aws_iam_policy"])
      await expect(findings.getByRole("link", { name }).first()).toBeInViewport();
    await expect(reviewer.getByText("Uploaded as JSON")).toBeVisible();
  });

  await test.step("a draft on a row survives a reload and a failed request", async () => {
    await change(reviewer, TABLE).locator("[data-stop=row]", { hasText: "forces replacement" }).first().focus();
    await reviewer.keyboard.press("c");
    await reviewer.keyboard.type("This **drops** every order.");
    await reviewer.reload();
    const box = change(reviewer, TABLE).getByRole("textbox");
    await expect(box).toHaveValue("This **drops** every order.");
    await reviewer.route("**/comments", (route) => route.abort(), { times: 1 });
    await box.press("Control+Enter");
    await expect(change(reviewer, TABLE).getByRole("alert")).toContainText("Your text is kept");
    await box.press("Control+Enter");
    await expect(change(reviewer, TABLE).getByRole("group").locator("strong")).toHaveText("drops");
  });

  await test.step("replies, edits and verdicts appear without a reload", async () => {
    const thread = change(author, TABLE).getByRole("group", { name: "Thread on" });
    await thread.getByRole("button", { name: "Reply" }).click();
    await author.keyboard.type("I will fix it");
    await thread.getByRole("button", { name: "Reply" }).click();
    await thread.getByRole("button", { name: "Edit comment" }).click();
    await thread.getByRole("textbox").fill("Fixed in the next revision");
    await thread.getByRole("button", { name: "Save" }).click();
    await reviewer.getByRole("button", { name: "edited" }).click();
    await expect(reviewer.getByRole("list", { name: "Earlier versions" })).toContainText("I will fix it");

    await reviewer.getByRole("button", { name: `Comment on ${QUEUE}` }).click();
    await reviewer.keyboard.type("Is this meant?");
    await reviewer.keyboard.press("Control+Enter");
    await change(reviewer, QUEUE).getByLabel("Viewed").check();
    await expect(bar(reviewer)).toContainText("1 of 4 viewed");
    await bar(reviewer).getByRole("button", { name: "Request changes" }).click();
    await reviewer.getByLabel("Note (optional)").fill("Keep the table.");
    await reviewer.getByRole("dialog").getByRole("button", { name: "Request changes" }).click();
    await expect(standing(author)).toContainText("reviewer requested changes");
    await expect(author.getByRole("list", { name: "Timeline" })).toContainText("Keep the table.");
    await expectAccessible(reviewer);
  });

  await test.step("a new revision never swaps the diff that is being read", async () => {
    await drop(author, "again.json", pending(2));
    await author.getByRole("button", { name: "Submit for review" }).click();
    await expect(author.getByLabel("Revision", { exact: true })).toHaveValue("2");
    // Another app's new state makes every open page refresh.
    await Promise.all([reviewer.waitForResponse(/_rsc/), storeEstate(house.store, ["info"])]);
    await expect(reviewer.getByText("You are reading revision 1")).toBeVisible();
    await expect(change(reviewer, TABLE)).toContainText("forces replacement");
    await expect(reviewer.getByRole("button", { name: "Approve" })).toHaveCount(0);
  });

  await test.step("the returning reviewer lands on what changed, and approves on a phone", async () => {
    await reviewer.goto(path);
    await expect(reviewer.getByText("Changes since your review")).toBeVisible();
    await expect(change(reviewer, QUEUE)).toContainText("No longer in the plan");
    await reviewer.setViewportSize({ width: 390, height: 844 });
    await reviewer.getByRole("link", { name: "Show the whole plan" }).click();
    const outdated = reviewer.getByRole("list", { name: "Timeline" }).getByRole("group", { name: QUEUE });
    await expect(outdated).toContainText("Outdated");
    await outdated.getByRole("button", { name: "Resolve" }).click();
    await expect(outdated).toContainText("Resolved by reviewer");
    expect(await reviewer.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await bar(reviewer).getByRole("button", { name: "Approve" }).click();
    await reviewer.getByRole("button", { name: "Approve revision 2" }).click();
    await expect(standing(author)).toHaveText("Approved by reviewer.");
  });

  await test.step("a verdict can be withdrawn, and the plan closed and reopened", async () => {
    await bar(reviewer).getByRole("button", { name: "Withdraw" }).click();
    await expect(standing(reviewer)).toHaveText("It needs 1 approval.");
    for (const [item, words] of [
      ["Close the plan", "The plan is closed."],
      ["Reopen the plan", "It needs 1 approval."],
    ] as const) {
      await author.getByRole("button", { name: "More", exact: true }).click();
      await author.getByRole("menuitem", { name: item }).click();
      await expect(standing(author)).toHaveText(words);
    }
  });
});

test("the API follows the fixed interface, and an admin's rule applies to open plans", async ({ browser }) => {
  // An app of its own, since the other test's request for changes follows the same changes within one.
  await house.store.put(
    "api-prod.tfstate",
    Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: "api", resources: [] })),
  );
  await house.sync();
  const appId = await house.appId("api-prod.tfstate");
  const submitted = await house.api(
    `/apps/${appId}/plans?title=Through+the+API&commit=0123456789abcdef&ref=main&pullRequest=https://git.example.com/pull/7`,
    {
      body: pending(1),
      headers: { "content-type": "application/x-www-form-urlencoded" },
    },
  );
  const { id } = submitted;
  expect(submitted).toMatchObject({ url: `${house.url}/plans/${id}`, revision: 1, status: "open" });
  await house.api(`/plans/${id}/comments`, { body: { body: "From CI", address: TABLE } });
  expect(await house.api(`/plans/${id}/comments`)).toMatchObject({ items: [{ body: "From CI", address: TABLE }] });
  expect((await house.fetch(`/plans/${id}/reviews`, { body: { revision: 1, verdict: "approve" } })).status).toBe(403);
  expect((await house.fetch(`/plans/${id}/revisions`, { body: "not a plan" })).status).toBe(400);
  expect((await house.fetch(`/plans/${id}?revision=2`)).status).toBe(404);
  const plan = await house.api(`/plans/${id}`);
  expect(plan).toMatchObject({ kind: "plan", counts: { add: 1, change: 3, destroy: 1 }, standing: { approvers: [] } });
  expect(plan.findings).toContainEqual(expect.objectContaining({ severity: "high", address: TABLE }));

  const admin = await house.signIn(browser, "admin");
  await admin.goto("/settings/approvals");
  await expect(async () => {
    if (await admin.getByRole("dialog").isHidden()) await admin.getByRole("button", { name: "Add a rule" }).click();
    await expect(admin.getByRole("dialog")).toBeVisible({ timeout: 2000 });
  }).toPass({ timeout: 30_000 });
  await admin.getByLabel("App pattern").fill("*-prod");
  await admin.getByLabel("With a high finding").fill("2");
  await admin.getByLabel("Threads must be resolved").check();
  await admin.getByRole("button", { name: "Save" }).click();
  await expect(admin.getByRole("list", { name: "Approval rules" })).toContainText("or 2 with a high finding");
  await admin.goto(`/plans/${id}`);
  await expect(standing(admin)).toContainText("2 approvals, because it has a high finding. 1 thread must be resolved.");
  const sent = (await admin.content()) + JSON.stringify(plan);
  for (const secret of JSON.parse(fixture("secrets.json").toString())["estate/shop-prod/plans/pending-1.plan.json"])
    expect(sent).not.toContain(secret);

  await house.api(`/apps/${appId}/plans?title=The+safer+one`, { body: pending(2) });
  await admin.goto(`/plans/${id}/compare`);
  await admin.getByRole("link", { name: "The safer one" }).click();
  await expect(change(admin, TABLE)).toContainText("Was update, now replace.");
  await admin.goto("/plans?view=all");
  await expectAccessible(admin);
  await admin.getByRole("searchbox", { name: "Filter plans" }).fill("safer");
  await expect(admin.getByRole("list", { name: "Plans" }).getByRole("listitem")).toHaveText([/The safer one/]);
});
