import { expect, test } from "@playwright/test";
import { github } from "./harness/forges/github";
import { startStandIn } from "./harness/forges/stand-in";
import { expectAccessible, startStatehouse } from "./harness/statehouse";

test("an admin connects a forge, mends its token and removes it", async ({ browser }) => {
  const [statehouse, forge] = await Promise.all([startStatehouse(), startStandIn(github)]);
  try {
    const page = await statehouse.signIn(browser, "admin");
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
    await page.goto("/settings/forges");
    await press("Connect a forge");
    await page.getByLabel("Address").fill(forge.url);
    await page.getByLabel("Token").fill("expired");
    await expectAccessible(page);
    await press("Connect");
    const card = page.getByRole("region", { name: forge.url });
    await expect(card).toContainText("The token is wrong or has expired");

    await press("Replace token");
    await page.getByLabel("Token", { exact: true }).fill(forge.token);
    await press("Replace");
    await expect(card).toContainText("accepts the token of bot");
    await expect(card.getByRole("button", { name: "Replace token" })).toBeFocused();
    const testButton = card.getByRole("button", { name: "Test" });
    await Promise.all([page.waitForResponse(/\/test$/), testButton.press("Enter")]);
    await expect(testButton).toBeEnabled();
    await expect(testButton).toBeFocused();
    await page.reload();
    expect((await page.content()) + statehouse.process.output()).not.toContain(forge.token);
    await expectAccessible(page);

    await press("Remove");
    await press("Remove forge");
    await expect(page.getByText("No forge is connected")).toBeVisible();
  } finally {
    forge.close();
    await statehouse.stop();
  }
});
