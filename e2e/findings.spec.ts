import { expect, test } from "@playwright/test";
import { entry } from "@/lib/core/diff/testing";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";

let house: Statehouse;

test.beforeAll(async () => {
  house = await startStatehouse();
});
test.afterAll(() => house.stop());

function submit(key: string, changes: object[]) {
  return house.api(`/plans?key=${key}.tfstate&title=Tidy`, {
    body: { format_version: "1.2", resource_changes: changes },
  });
}

test("an approval needs a tick on each high finding, by keyboard and on a phone", async ({ browser }) => {
  const page = await house.signIn(browser, "reviewer");
  await page.setViewportSize({ width: 390, height: 800 });

  await test.step("a plan without findings says what no rule could judge", async () => {
    await page.goto(`/plans/${(await submit("quiet", [entry("acme_widget.a", { n: 1 }, { n: 2 })])).id}`);
    await expect(page.getByText("No findings. 1 change not assessed for risk.")).toBeVisible();
  });

  const { id } = await submit("loud", [
    ...Array.from({ length: 300 }, (_, n) => entry(`aws_s3_bucket.logs[${n}]`, { bucket: `logs-${n}` }, null)),
    entry("github_repository.payroll", { visibility: "private" }, { visibility: "public" }),
  ]);
  await page.goto(`/plans/${id}`);
  const dialog = page.getByRole("dialog");
  const approve = dialog.getByRole("button", { name: "Approve revision 1" });
  const open = page.getByRole("button", { name: "Approve", exact: true });
  // Clicked again until the page's scripts are there to take it.
  await expect(async () => {
    await open.click({ timeout: 1000 });
    await expect(dialog).toBeVisible({ timeout: 1000 });
  }).toPass();

  await expect(dialog.getByRole("checkbox")).toHaveCount(2);
  await expect(dialog).toContainText("aws_s3_bucket.logs[0] and 299 others");
  await expect(dialog.getByRole("checkbox", { name: "github_repository.payroll" })).toBeFocused();
  await page.keyboard.press("Space");
  await expect(approve).toBeDisabled();
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await open.click();
  await expect(dialog.getByRole("status")).toHaveText("1 of 2 ticked");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await approve.click();
  await expect(page.getByRole("status", { name: "Standing" })).toContainText("Approved by reviewer");
});
