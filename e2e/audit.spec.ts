import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { expect, type Page, test } from "@playwright/test";
import pg from "pg";
import { ADMIN_TOKEN, PASSWORD, storeEstate } from "./harness/installation";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { tempDir } from "./harness/tools";

const SECRET = "hunter2-Zx81-in-the-bucket";
const MARKUP = "=1+1 <img src=x>";
const state = JSON.stringify({
  version: 4,
  serial: 7,
  lineage: "one",
  resources: [
    { mode: "managed", type: "example_db", name: "main", instances: [{ attributes: { id: "db", password: SECRET } }] },
  ],
});

let statehouse: Statehouse;
let page: Page;
let appId: string;

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  statehouse = await startStatehouse();
  await storeEstate(statehouse.store, ["network"]);
  await statehouse.store.put("db.tfstate", Buffer.from(state));
  await statehouse.sync();
  appId = await statehouse.appId("db.tfstate");
  const body = { email: "auditor@example.com", name: "Auditor", password: PASSWORD, role: "viewer" };
  await statehouse.api("/users", { body: { ...body, scopes: ["reveal"] } });
  page = await statehouse.signIn(browser, "viewer", "auditor");
});
test.afterAll(() => statehouse.stop());

async function downloaded(click: Promise<void>): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), click]);
  return readFileSync(await download.path(), "utf8");
}

test("a reveal and a download need a reason, and leave nothing behind", async () => {
  await page.goto(`/apps/${appId}?resource=example_db.main`);
  await page.getByRole("button", { name: "Reveal password of example_db.main" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("button", { name: "Reveal" })).toBeDisabled();
  await dialog.getByLabel("Reason").fill(MARKUP);
  const [response] = await Promise.all([page.waitForResponse(/reveal$/), page.keyboard.press("Enter")]);
  expect(response.headers()["cache-control"]).toContain("no-store");
  await expect(dialog).toContainText(SECRET);
  await dialog.getByRole("button", { name: "Hide" }).click();
  await expect(page.locator("body")).not.toContainText(SECRET);

  await page.getByRole("button", { name: "Download" }).click();
  await dialog.getByLabel("Reason").fill("Repairing the state");
  expect(await downloaded(dialog.getByRole("button", { name: "Download" }).click())).toBe(state);

  const path = `/apps/${appId}/versions/head/reveal`;
  const body = { address: "example_db.main", path: ["password"] };
  expect((await statehouse.fetch(path, { body: { ...body, reason: " " } })).status).toBe(400);
  expect((await statehouse.api(path, { body: { ...body, reason: "Rotation" } })).value).toBe(SECRET);
  expect(JSON.stringify(await statehouse.api("/audit"))).not.toContain(SECRET);
});

test("the log reads as linked sentences, keeps its filters in the URL and exports them", async () => {
  await statehouse.store.put("db.tfstate", Buffer.from(state.replace('"db"', '"other"').replace(":7", ":8")));
  await statehouse.sync();
  await page.goto("/audit");
  const entries = page.getByRole("list", { name: "Audit entries" }).getByRole("listitem");
  const reveal = entries.filter({ hasText: "auditor@example.com revealed password of example_db.main in db" });
  await expect(reveal).toContainText(`Reason: ${MARKUP}`);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Person or token" }).click();
  let answer = () => {};
  const entered = new Promise((resolve) => (answer = resolve));
  await page.route("**/audit/choices?*", (route) => entered.then(() => route.continue()));
  await page.getByPlaceholder("Type a name").fill("AUDITOR");
  await page.keyboard.press("Enter");
  answer();
  await expect(page.getByRole("button", { name: "Person or token: auditor@example.com" })).toBeVisible();
  await page.getByRole("combobox", { name: "Kind" }).selectOption("state");
  await expect(page).toHaveURL(/actor=.*kind=state/);
  await page.reload();
  await expect(entries).toHaveCount(2);
  const csv = await downloaded(page.getByRole("link", { name: "CSV" }).click());
  expect(csv.trimEnd().split("\r\n")).toHaveLength(3);

  await reveal.getByRole("link", { name: "auditor@example.com" }).click();
  await expect(page.getByRole("heading", { name: "auditor@example.com" })).toBeVisible();
  await expect(entries.first()).toContainText("began to export the audit log");
  await page.getByRole("link", { name: "Changes to their access" }).click();
  await expect(entries.last()).toContainText("admin-token created the account");

  await page.goto(`/apps/${appId}/audit`);
  await expect(entries.first()).toContainText("serial 8");
  await expect(entries.filter({ hasText: "network" })).toHaveCount(0);
  await page.goto("/audit?from=soon");
  await expect(page.getByText("These filters cannot be used")).toBeVisible();
  expect((await page.goto("/audit/people/nobody"))?.status()).toBe(404);
});

test("the change report counts the unreviewed first, and prints without its controls", async () => {
  await page.goto("/audit/report");
  const { total, counts } = await statehouse.api("/audit/report");
  await expect(page.getByRole("term").first()).toHaveText("Unreviewed");
  await expect(page.getByRole("definition").first()).toHaveText(String(counts.unreviewed));
  await expect(page.getByRole("row")).toHaveCount(total + 1);
  await expect(page.getByRole("row").nth(1)).toContainText("Unreviewed");
  await expectAccessible(page);
  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("form", { name: "Filters" })).toBeHidden();
  await expect(page.getByRole("table")).toBeVisible();
  await page.emulateMedia({ media: "screen" });
});

/** As the database's owner, while Statehouse is stopped. */
async function tamper(statement: string): Promise<void> {
  const script = `alter table audit_entries disable trigger audit_append_only; ${statement}`;
  const { DATABASE_URL, STATEHOUSE_DATA_DIR } = statehouse.env;
  if (DATABASE_URL) {
    const pool = new pg.Pool({ connectionString: DATABASE_URL });
    await pool.query(script).finally(() => pool.end());
  } else {
    const database = await PGlite.create(join(STATEHOUSE_DATA_DIR!, "database"));
    await database.exec(script).finally(() => database.close());
  }
}

test("the command and the button find a cut tail and an altered entry", async ({ browser }) => {
  const verify = (env: Statehouse["env"], ...args: string[]) => runCommand(["audit", "verify", ...args], { env });
  const sound = await verify({ STATEHOUSE_URL: statehouse.url, STATEHOUSE_TOKEN: ADMIN_TOKEN }, "--json");
  expect(sound.code).toBe(0);
  const { head, entries } = JSON.parse(sound.stdout);
  expect((await verify({ STATEHOUSE_DATA_DIR: tempDir("nothing") })).code).toBe(2);

  await statehouse.stop();
  await tamper(`delete from audit_entries where seq >= ${entries}`);
  expect(await verify(statehouse.env, "--head", head)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("cut"),
  });

  expect(await verify(statehouse.env)).toMatchObject({ code: 1, stdout: expect.stringContaining("the data folder") });
  expect(await verify(statehouse.env, "--accept-loss")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Not ruled out:\n- Entries were lost"),
  });

  await tamper("update audit_entries set actor_name = 'someone else' where seq = 3");
  statehouse = await startStatehouse(statehouse.env);
  page = await statehouse.signIn(browser, "viewer", "auditor");
  await page.goto("/audit");
  await page.getByRole("button", { name: "Verify" }).click();
  await page.getByRole("button", { name: "Check the chain" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Entry 3 was altered");
});
