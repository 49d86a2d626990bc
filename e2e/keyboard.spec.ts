import { expect, type Page, test } from "@playwright/test";
import { entry } from "@/lib/core/diff/testing";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallState } from "./harness/states";

const focused = (page: Page) => page.locator(":focus");
const bar = (page: Page) => page.getByRole("region", { name: "Your review" });
const grown = (address: string, size = 2) => entry(address, { size: 1 }, { size });
const OUTPUTS = { region: { actions: ["update"], before: "eu", after: "us" } };

let house: Statehouse;
let appId: string;

test.beforeAll(async () => {
  house = await startStatehouse();
  const things = { a: { attributes: { id: "a", size: 1 } }, b: { attributes: { id: "b" } } };
  await house.store.put("keys.tfstate", smallState(1, things));
  await house.sync();
  appId = await house.appId("keys.tfstate");
});

test.afterAll(() => house.stop());

function submit(changes: object[], query = "") {
  const body = { format_version: "1.2", resource_changes: changes, output_changes: OUTPUTS };
  return house.api(`/apps/${appId}/plans?${query}`, { body });
}

/** Pressed again until the page's scripts are there to take it. */
async function enterDiff(page: Page) {
  await expect(async () => {
    await page.keyboard.press("n");
    await expect(focused(page)).toHaveAttribute("data-stop", "change", { timeout: 500 });
  }).toPass();
}

async function write(page: Page, text: string) {
  await expect(focused(page)).toHaveRole("textbox");
  await page.keyboard.type(text);
  await page.keyboard.press("Control+Enter");
}

test("a whole review needs no pointer, and never drops the focus", async ({ browser }) => {
  const { id, url } = await submit([grown("box.odd", 9), ...[0, 1, 2].map((n) => grown(`box.many[${n}]`))]);
  const page = await house.signIn(browser, "reviewer");
  await page.goto(url);
  await enterDiff(page);
  const thread = page.getByRole("group", { name: "Thread on box.odd" });

  await test.step("a comment, a reply, an edit and a resolve", async () => {
    await page.keyboard.press("j");
    await page.keyboard.press("c");
    await write(page, "Why nine?");
    await expect(thread).toContainText("Why nine?");
    await expect(focused(page)).toHaveAttribute("data-stop", "row");
    await thread.getByRole("button", { name: "Edit comment" }).press("Enter");
    await write(page, " Really?");
    await expect(thread.getByRole("button", { name: "Edit comment" })).toBeFocused();
    await expect(thread).toContainText("Why nine? Really?");
    await thread.getByRole("button", { name: "Reply" }).press("Enter");
    await write(page, "Found it");
    await expect(thread.getByRole("textbox")).toBeHidden();
    await expect(thread.getByRole("button", { name: "Reply" })).toBeFocused();
    await thread.getByRole("button", { name: "Resolve" }).press("Enter");
    await expect(thread).toBeFocused();
  });

  await test.step("a group is viewed and commented on as one", async () => {
    await page.keyboard.press("n");
    await expect(focused(page)).toContainText("3 instances of box.many will be updated in the same way");
    await page.keyboard.press("v");
    await expect(bar(page)).toContainText("3 of 4 viewed");
    await page.keyboard.press("c");
    await write(page, "All three?");
    await expect(page.getByRole("group", { name: "Thread on box.many[0]" })).toContainText(
      /All three\?\s*About the whole group: 3 instances/,
    );
  });

  await test.step("an output takes a comment", async () => {
    await page.getByRole("button", { name: "Comment on region" }).press("Enter");
    await write(page, "Moving country?");
    await expect(page.getByRole("group", { name: "Thread on outputs › region" })).toContainText("Moving country?");
    await page.reload();
    await expect(page.getByRole("region", { name: "Outputs" })).toContainText("Moving country?");
    await expect(page.getByLabel("All viewed")).toBeChecked();
    const { items } = await house.api(`/plans/${id}/comments`);
    expect(items.at(-1)).toMatchObject({ address: "outputs", path: ["region"], outdated: false });
    await expectAccessible(page);
  });

  await test.step("no control takes the focus behind the review bar", async () => {
    await page.setViewportSize({ width: 1100, height: 420 });
    await page.getByLabel("Filter changes").focus();
    const overlap = async () => {
      const [control, foot] = [await focused(page).boundingBox(), await bar(page).boundingBox()];
      return control!.y + control!.height - foot!.y;
    };
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press("Tab");
      await expect.poll(overlap).toBeLessThanOrEqual(1);
    }
  });

  await test.step("an objection's draft is not the approval's note", async () => {
    await enterDiff(page);
    await page.keyboard.press("r");
    await page.getByLabel("Note (optional)").fill("Not like this");
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(focused(page)).toHaveAttribute("data-stop", "change");
    await page.keyboard.press("a");
    await expect(page.getByLabel("Note (optional)")).toHaveValue("");
    await page.keyboard.press("Control+Enter");
    await expect(bar(page)).toContainText("You approved this plan.");
    await expect(focused(page)).toHaveAttribute("data-stop", "change");
  });
});

test("a pull request's page takes the same keys", async ({ browser }) => {
  const { changeSet } = await submit([grown("box.a")], "ref=pull/7");
  const page = await house.signIn(browser, "reviewer");
  await page.goto(changeSet.url);
  await enterDiff(page);
  await page.keyboard.press("c");
  await write(page, "Fine by me");
  await expect(page.getByRole("group", { name: "Thread on box.a" })).toContainText("Fine by me");
  await expect(focused(page)).toHaveAttribute("data-stop", "change");
  await page.getByRole("link", { name: "Skip to your review" }).press("Enter");
  await expect(bar(page)).toBeFocused();
  await bar(page).getByRole("button", { name: "Approve" }).press("Enter");
  await page.getByRole("button", { name: "Approve 1 plan" }).press("Enter");
  await expect(bar(page).getByRole("button", { name: "Withdraw" })).toBeVisible();
  await expect(bar(page)).toBeFocused();
});

test("a newer revision leaves an open dialog in place, and the focus has a home with none before it", async ({
  browser,
}) => {
  const { id, url } = await submit([grown("box.late")]);
  const page = await house.signIn(browser, "reviewer");
  const openApproval = () =>
    expect(async () => {
      await page.keyboard.press("a");
      await expect(page.getByRole("dialog")).toBeVisible({ timeout: 500 });
    }).toPass();
  await page.goto(url);
  await openApproval();
  await house.api(`/plans/${id}/revisions`, {
    body: { format_version: "1.2", resource_changes: [grown("box.late", 3)] },
  });
  await expect(page.getByRole("dialog")).toContainText("Revision 2 is the latest");
  await expect(page.getByRole("button", { name: "Approve revision 1" })).toBeDisabled();

  await page.goto(url);
  await openApproval();
  await page.keyboard.press("Control+Enter");
  await expect(bar(page)).toContainText("You approved this plan.");
  await expect(bar(page)).toBeFocused();
});

test("a plan that changes only an output says so, under its app's name", async ({ browser }) => {
  await submit([], "title=Move");
  const page = await house.signIn(browser, "viewer");
  await page.goto("/plans?view=all&q=Move");
  await expect(page.getByRole("list", { name: "Plans" })).toContainText(/^keys Move.*1 output/);
  await expect(async () => {
    await page.keyboard.press("j");
    await expect(page.getByRole("link", { name: "keys Move" })).toBeFocused({ timeout: 500 });
  }).toPass();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "Totals" })).toContainText("1 output to change");
});

test("a failure leaves no other resource on show, and a copied link keeps its attribute", async ({ browser }) => {
  const page = await house.signIn(browser, "viewer", "viewer", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(`/apps/${appId}?resource=thing.a&path=["size"]`);
  await expect(async () => {
    await page.getByRole("button", { name: "Copy link", exact: true }).click();
    expect(decodeURIComponent(await page.evaluate(() => navigator.clipboard.readText()))).toContain('path=["size"]');
  }).toPass();
  await page.route("**/resource?*", (route) => route.abort(), { times: 1 });
  await page.getByRole("button", { name: "thing.b" }).click();
  await expect(page.getByText("thing.b could not be loaded")).toBeVisible();
  await expect(page.getByRole("article")).toHaveCount(0);
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("article", { name: "thing.b" })).toBeVisible();
});

test("a period that ends before it begins stays in the timeline's form", async ({ browser }) => {
  const page = await house.signIn(browser, "viewer");
  await page.goto("/timeline?zone=utc&from=2026-03-02T00:00:00Z&to=2026-03-01T00:00:00Z");
  await expect(page.getByText("The period ends before it begins")).toBeVisible();
  await expect(page.getByLabel("To", { exact: true })).toHaveValue(/^2026-03-01T00:00/);
});
