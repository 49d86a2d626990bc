import { expect, test } from "@playwright/test";
import { PASSWORD } from "./harness/installation";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallState } from "./harness/states";

let statehouse: Statehouse;

test.describe.configure({ mode: "serial" });

test.beforeAll(async () => {
  statehouse = await startStatehouse();
  for (const name of ["shop", "network"])
    await statehouse.store.put(`${name}.tfstate`, smallState(1, { a: { attributes: { id: name } } }));
  await statehouse.sync();
});
test.afterAll(() => statehouse.stop());

test("a write is explained in History, signed off at its diff, and counted in the report", async ({ browser }) => {
  const appId = await statehouse.appId("shop.tfstate");
  const [operator, reviewer] = [
    await statehouse.signIn(browser, "operator"),
    await statehouse.signIn(browser, "reviewer"),
  ];
  await operator.goto(`/apps/${appId}/history`);
  await operator.getByRole("button", { name: "Explain serial 1" }).click();
  await operator.getByLabel("Reason").fill("An outage <b>at night</b>");
  await operator.getByLabel("Ticket").fill("OPS-1");
  await operator.getByRole("button", { name: "Save" }).click();
  await expect(operator.getByRole("listitem", { name: "serial 1" })).toContainText(
    /Unreviewed.*<b>at night<\/b>.*OPS-1/,
  );
  await expect(operator.getByRole("button", { name: /^Sign off/ })).toHaveCount(0);

  await reviewer.goto(`/apps/${appId}/diff`);
  await reviewer.getByRole("button", { name: "Sign off serial 1" }).click();
  await reviewer.getByRole("dialog").getByRole("button", { name: "Sign off" }).click();
  await expect(reviewer.getByText("Signed off by reviewer@example.com")).toBeVisible();
  await reviewer.goto("/audit/report");
  await expect(reviewer.getByText("1 not explained · 0 explained, not signed off · 1 signed off")).toBeVisible();
});

test("an auditor filters, reads the settings without buttons, and checks a download with no server", async ({
  browser,
}) => {
  const body = { email: "auditor@example.com", name: "Auditor", password: PASSWORD, role: null, scopes: ["audit"] };
  await statehouse.api("/users", { body });
  await statehouse.api("/tokens", { body: { name: "ci", scopes: ["view"], grants: [{ pattern: "shop" }] } });
  await statehouse.api("/approval-rules", { body: { pattern: "shop" } });
  const page = await statehouse.signIn(browser, "viewer", "auditor");
  for (const [tab, text] of Object.entries({ people: "operator@", tokens: "ci", access: "shop", approvals: "shop" })) {
    await page.goto(`/settings/${tab}`);
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.getByRole("main").getByRole("button", { name: /^(?!Copy)/ })).toHaveCount(0);
  }

  const chips = page.getByRole("list", { name: "Filters that are on" });
  const entries = page.getByRole("list", { name: "Audit entries" }).getByRole("listitem");
  await page.goto("/audit?action=state.explain");
  await page.getByRole("combobox", { name: "Kind" }).selectOption("approval");
  await expect(chips).toContainText("Kind: Approvals");
  await chips.getByRole("link", { name: "Remove the filter Action: state.explain" }).click();
  await expect(entries).toHaveText([/reviewer@example.com signed off.* UTC/]);
  await expectAccessible(page);

  await page.goto("/audit/report");
  await page.getByRole("textbox", { name: "Apps" }).fill("sh*");
  await page.getByRole("combobox", { name: "Period" }).selectOption("Last quarter");
  await expect(page.getByText("No state changed in this period")).toBeVisible();
  await chips.getByRole("link", { name: /Remove the filter Period/ }).click();
  await expect(page.getByRole("row")).toHaveCount(2);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download evidence" }).click(),
  ]);
  expect(await runCommand(["audit", "verify", await download.path()])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Every file matches its checksum"),
  });
});
