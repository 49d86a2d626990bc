import { expect, test } from "@playwright/test";
import { entry } from "@/lib/core/diff/testing";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";

let house: Statehouse;

test.beforeAll(async () => {
  house = await startStatehouse();
});
test.afterAll(() => house.stop());

const policy = (Action: string) => ({
  policy: JSON.stringify({ Statement: [{ Effect: "Allow", Action, Resource: "*" }] }),
});

test("an admin names a group, owners and a rule, and a plan says who is still needed", async ({ browser }) => {
  const resource_changes = [entry("aws_iam_policy.deploy", policy("s3:GetObject"), policy("s3:*"))];
  const plan = await house.api("/plans?key=shop.tfstate", { body: { format_version: "1.2", resource_changes } });
  const admin = await house.signIn(browser, "admin");
  const owner = await house.signIn(browser, "reviewer", "owner");
  await house.api("/users", { body: { email: "guard@example.com", name: "guard", role: "reviewer" } });
  const dialog = admin.getByRole("dialog");
  const save = () => dialog.getByRole("button", { name: "Save" }).click();

  await admin.goto("/settings/groups");
  await admin.getByRole("button", { name: "Make a group" }).click();
  await dialog.getByLabel("Name").fill("security");
  await dialog.getByRole("checkbox", { name: /^guard/ }).check();
  await save();
  await expect(admin.getByRole("list", { name: "Groups" })).toContainText("1 member");

  await admin.getByRole("link", { name: "Owners" }).click();
  await admin.getByRole("button", { name: "Name owners" }).click();
  await dialog.getByLabel("App pattern").fill("shop");
  await dialog.getByRole("checkbox", { name: /^owner/ }).check();
  await save();
  await expect(admin.getByRole("list", { name: "Owners" })).toContainText("Matches shop.tfstate");

  await admin.getByRole("link", { name: "Approvals" }).click();
  await admin.getByRole("button", { name: "Add a rule" }).click();
  await dialog.getByLabel("App pattern").fill("*");
  for (let row = 0; row < 2; row++) await dialog.getByRole("button", { name: "Add an approver" }).click();
  await dialog.getByLabel("Who must approve").last().selectOption("security");
  await dialog.getByLabel("When", { exact: true }).last().selectOption("For certain findings");
  await save();
  await expect(dialog).toContainText("Tick at least one finding");
  await dialog.getByRole("checkbox", { name: /^iam-widened/ }).check();
  await dialog.getByRole("button", { name: "Add a cost limit" }).click();
  await expectAccessible(admin);
  await save();
  const rules = admin.getByRole("list", { name: "Approval rules" });
  await expect(rules).toContainText("security must approve for iam-widened");
  await expect(rules).toContainText("2 approvals above 500 USD a month");

  await owner.goto(`/apps/${plan.app.id}`);
  await expect(owner.getByRole("region", { name: "At a glance" })).toContainText(/Owners\s*owner/);
  await owner.getByRole("button", { name: "Add a description and links" }).click();
  await owner.getByLabel("Description").fill("The shop's <b>front</b> end.");
  await owner.getByRole("button", { name: "Add a link" }).click();
  await owner.getByLabel("Label").fill("Runbook");
  await owner.getByLabel("Address").fill("https://example.com/runbook");
  await owner.getByRole("button", { name: "Save" }).click();
  await expect(owner.getByRole("link", { name: "Runbook" })).toHaveAttribute("href", "https://example.com/runbook");
  await expect(owner.getByRole("paragraph").filter({ hasText: "The shop's <b>front</b> end." })).toBeVisible();

  await owner.request.post(`/api/v1/plans/${plan.id}/reviews`, { data: { revision: 1, verdict: "approve" } });
  await owner.goto(`/plans/${plan.id}`);
  await expect(owner.getByRole("list", { name: "Required approvers" }).getByRole("listitem")).toHaveText([
    "Owners: approved by owner",
    "security: waiting for guard",
  ]);
});
