/** What an on-call engineer sees first, and the way from each alarm to its cure. */
import { expect, type Page, test } from "@playwright/test";
import { entry } from "@/lib/core/diff/testing";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallState } from "./harness/states";

let statehouse: Statehouse;
let page: Page;
let planId: string;

function stateOf(app: string, serial: number, names: string[]): Buffer {
  const things = Object.fromEntries(names.map((name) => [name, { attributes: { id: `${app}-${name}` } }]));
  return smallState(serial, things, { lineage: app });
}

test.beforeAll(async ({ browser }) => {
  statehouse = await startStatehouse();
  const { store, api } = statehouse;
  for (const app of ["calm", "lost", "edited", "forked"])
    await store.put(`${app}.tfstate`, stateOf(app, 1, ["web", "db"]));
  await statehouse.sync();
  const body = { format_version: "1.2", resource_changes: [entry("thing.web", { size: 1 }, { size: 2 })] };
  planId = (await api("/plans?key=edited.tfstate", { body })).id;
  await store.put("edited.tfstate", stateOf("edited", 2, ["web"]));
  await store.delete("lost.tfstate");
  await statehouse.fetch("/api/backend/forked?ID=forced", { body: stateOf("forked", 1, ["web", "queue"]) });
  await statehouse.sync();
  page = await statehouse.signIn(browser, "operator");
});
test.afterAll(() => statehouse.stop());

test("the list leads with health and filters by it, and its box follows the address", async () => {
  await page.goto("/");
  const rows = page.getByRole("row", { name: /Pin / });
  await expect(rows).toHaveText([
    /^Fine.*calm/,
    /^\s*Unreviewed.*edited/,
    /^\s*Write refused.*forked/,
    /^\s*Deleted.*lost/,
  ]);
  await expect(page.getByRole("list", { name: "Needs you" })).toContainText("No longer in the state: thing.db");
  await expectAccessible(page);
  await page.getByRole("navigation", { name: "Filter by health" }).getByRole("link", { name: "Fine 1" }).click();
  await expect(page).toHaveURL("/?health=fine");
  await page.getByLabel("Filter apps").fill("calm");
  await expect(page).toHaveURL("/?health=fine&q=calm");
  await expect(rows).toHaveCount(1);
  await page.getByRole("link", { name: "Statehouse", exact: true }).click();
  await expect(rows).toHaveCount(4);
  await expect(page.getByLabel("Filter apps")).toHaveValue("");
  expect((await statehouse.fetch("/apps?health=sick")).status).toBe(400);
  expect((await statehouse.api("/apps?health=deleted,unreviewed")).items).toMatchObject([
    { name: "edited" },
    { name: "lost" },
  ]);
});

test("a stale plan leads to the write, and that to its undoing", async () => {
  await page.goto(`/plans/${planId}`);
  await page.getByRole("link", { name: "See what that write changed" }).click();
  await expect(page.getByRole("region", { name: "At a glance" })).toContainText(/Unreviewed.*1 open, stale/);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Resources", exact: true }).click();
  await page.getByRole("link", { name: "Undo this write" }).click();
  await expect(page).toHaveURL(/rollback\?undo=/);
  await expect(page.getByRole("checkbox", { name: /thing\.db/ })).toBeChecked();
});

test("a deletion can be said to be meant", async () => {
  await page.goto("/");
  await page.getByRole("button", { name: "Deleted on purpose" }).click();
  await page.getByLabel("Reason").fill("Moved to another bucket");
  await page.getByRole("dialog").getByRole("button", { name: "end the alarm" }).click();
  await expect(page.getByRole("link", { name: "Show 1 retired" })).toBeVisible();
  await expect(page.getByText("lost its state")).toHaveCount(0);
});

test("a refused write is joined to the state without a download", async () => {
  await page.goto("/refused-writes");
  await page.getByRole("link", { name: "Compare and recover" }).click();
  await expect(page.getByRole("region", { name: "The current state", exact: true })).toContainText("thing.db");
  await expect(page.getByRole("article", { name: "thing.queue" })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Add 1 resource to the state" }).click();
  await page.getByLabel("Reason").fill("Two applies overlapped");
  await page.getByRole("button", { name: "Write the state" }).click();
  await expect(page.getByText("The current state holds every resource of it")).toBeVisible();
  expect((await statehouse.api("/apps?key=forked.tfstate")).items).toMatchObject([{ resources: 3 }]);
});
