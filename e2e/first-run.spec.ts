import { expect, test } from "@playwright/test";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallPlan, smallState } from "./harness/states";

let house: Statehouse;

test.beforeAll(async () => {
  house = await startStatehouse();
});

test.afterAll(() => house.stop());

test("the checklist ticks itself, can be hidden, and is for admins alone", async ({ browser }) => {
  const page = await house.signIn(browser, "admin");
  const checklist = page.getByRole("region", { name: "Get started", exact: true });
  const done = checklist.getByRole("listitem").filter({ has: page.getByRole("img", { name: "Done" }) });
  async function expectDone(...titles: string[]) {
    await page.goto("/");
    await expect(checklist).toContainText(`${titles.length} of 7 done`);
    await expect(done).toContainText(titles);
  }

  await expectDone();
  await checklist.getByText("Send a first plan from CI").click();
  await expect(checklist.getByText("plan submit stacks")).toBeVisible();
  await expectAccessible(page);

  await house.store.put("shop.tfstate", smallState(1));
  await house.sync();
  const plans = `/apps/${await house.appId("shop.tfstate")}/plans`;
  await house.api(plans, { body: smallPlan({ size: 1 }) });
  await expectDone("bucket", "versioning");

  await house.api(`${plans}?sha256=${"a".repeat(64)}`, { body: smallPlan({ size: 2 }) });
  await house.api("/approval-rules", { body: { pattern: "*" } });
  await house.api("/webhooks", {
    body: { name: "Chat", kind: "slack", url: `${house.url}/hook`, events: ["rollback"] },
  });
  const reviewer = await house.signIn(browser, "reviewer");
  await expectDone("bucket", "versioning", "first plan", "rule", "team", "notifications");
  await reviewer.goto("/");
  await expect(reviewer.getByText("Awaits your review").first()).toBeVisible();
  await expect(reviewer.getByText("Get started")).toHaveCount(0);

  await expect(async () => {
    await checklist.getByRole("button", { name: "Hide" }).click({ timeout: 1000 });
    await expect(checklist).toBeHidden({ timeout: 3000 });
  }).toPass();
  await page.goto("/settings/start");
  await expect(checklist.getByRole("link", { name: "Connect a forge" })).toBeVisible();
});

test("a token that is used outside its apps is told so", async () => {
  await house.store.put("other.tfstate", smallState(1));
  await house.sync();
  const grants = [{ pattern: "shop*", role: "reviewer" }];
  const body = { name: "ci", scopes: ["view", "plan:submit"], role: "viewer", grants };
  const { token } = await house.api("/tokens", { body });
  const refused = await house.fetch(`/apps/${await house.appId("other.tfstate")}/plans`, {
    token,
    body: smallPlan({}),
  });
  expect((await refused.json()).error.message).toMatch(/^This token may do that only for shop\*, and not for this app/);
  const [entry] = (await house.api("/audit?outcome=refused")).items;
  expect(entry.details).toEqual({ reason: "They may do that only for certain apps." });
});
