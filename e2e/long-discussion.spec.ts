/** A page holds a part of a long discussion, and the reader can reach the rest. */
import { expect, test } from "@playwright/test";
import { fixture, storeEstate } from "./harness/installation";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";

const DATABASE = "module.shop.aws_dynamodb_table.orders";

let house: Statehouse;

test.beforeAll(async () => {
  house = await startStatehouse();
  await storeEstate(house.store, ["shop-prod"]);
  await house.sync();
});
test.afterAll(() => house.stop());

for (const home of ["plan", "change set"]) {
  test(`every comment on a ${home} can be reached, and news takes nothing off the page`, async ({ browser }) => {
    const appId = await house.appId("shop-prod.tfstate");
    const body = fixture("estate/shop-prod/plans/pending-1.plan.json");
    const plan = await house.api(`/apps/${appId}/plans?ref=${home.replace(" ", "-")}`, { body });
    const path = home === "plan" ? `/plans/${plan.id}` : `/change-sets/${plan.changeSet.id}`;
    const onChange = home === "plan" ? { address: DATABASE } : { on: [{ appId, address: DATABASE }] };
    const say = async (text: string, rest = {}) =>
      (await house.api(`${path}/comments`, { body: { body: text, ...rest } })).id;
    const oldest = await say("Oldest", onChange);
    const buried = await say("Buried", { replyTo: oldest });
    await house.api(`${path}/comments/${oldest}/resolve`, { method: "POST" });
    await say("On the table", onChange);
    for (let n = 0; n < 30; n++) await say(`Thread ${n}`);
    const long = await say("Long");
    for (let n = 0; n < 11; n++) await say(`Reply ${n}`, { replyTo: long });

    const page = await house.signIn(browser, "reviewer");
    const said = (text: string) => page.getByText(text, { exact: true });
    const conversation = page.getByRole("region", { name: "Conversation" });
    await page.goto(path);
    await expect(said("Reply 10")).toBeVisible();
    await expect(page.getByRole("link", { name: "32 unresolved" })).toBeVisible();
    await expect(conversation.getByRole("button", { name: "3 more threads, 2 unresolved" })).toBeVisible();
    await expectAccessible(page);

    await page.getByRole("button", { name: "3 more replies" }).click();
    await expect(said("Reply 0")).toBeVisible();
    await say("Newest");
    await expect(said("Newest")).toBeVisible();
    await expect(said("Thread 1")).toBeVisible();
    await expect(said("Reply 0")).toBeVisible();

    await page.getByRole("button", { name: "2 more threads, 1 unresolved" }).click();
    await expect(said("On the table")).toBeVisible();
    await conversation.getByRole("button", { name: "1 more thread, 1 unresolved" }).click();
    await expect(said("Thread 0")).toBeVisible();
    await expect(page.getByRole("button", { name: /more thread/ })).toHaveCount(0);

    await page.goto("/plans");
    await page.goto(`${path}#comment-${buried}`);
    await expect(said("Buried")).toBeInViewport();
  });
}
