import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import { fileLock } from "@/lib/platform/storage/s3/file-lock";
import { stateText } from "@/lib/writes/rollback/testing";
import { type Bucket, createBucket, createUser, READ_ONLY, sharedMinio } from "./harness/minio";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { tempDir } from "./harness/tools";

const first = stateText(1, { web: "i-0a1", cache: "cache-1", db: { id: "db-1", password: "first-Secret-1" } });
const second = stateText(2, { web: "i-0a1", queue: "queue-7", db: { id: "db-1", password: "second-Secret-2" } });
const withSerial = (text: string, serial: number) => text.replace(/"serial": \d+/, `"serial": ${serial}`);

let bucket: Bucket;
let readOnly: Bucket;
let house: Statehouse;

test.beforeAll(async () => {
  [bucket, readOnly] = await Promise.all([createBucket(), createBucket()]);
  const reader = await createUser(sharedMinio(), READ_ONLY);
  const config = join(tempDir(), "config.yaml");
  writeFileSync(
    config,
    JSON.stringify({ sources: [{ url: bucket.settings.id }, { url: readOnly.settings.id, ...reader }] }),
  );
  const { STATEHOUSE_SOURCES: _, ...aws } = bucket.env;
  house = await startStatehouse({ ...aws, STATEHOUSE_CONFIG: config });
});

test.afterAll(() => house?.stop());

async function store(name: string, texts: string[], { storage } = bucket) {
  const key = `${name}.tfstate`;
  for (const text of texts) await storage.put(key, Buffer.from(text));
  await house.sync();
  const id = await house.appId(key);
  const { items } = await house.api(`/apps/${id}/versions`);
  return {
    ...{ key, id, to: items.at(-1).id, head: items[0].id, path: `/apps/${id}/rollback?to=${items.at(-1).id}` },
    text: async () => Buffer.from((await storage.get(key))?.bytes ?? []).toString(),
  };
}

async function fill(page: Page, name: string, reason = "A bad apply") {
  await page.waitForLoadState("networkidle");
  await page.getByLabel("Reason").fill(reason);
  await page.getByLabel("to confirm").fill(name);
}

test("an operator previews, is stopped by a lock, releases it, rolls back and undoes", async ({ browser }) => {
  const app = await store("shop", [first, second]);
  const page = await house.signIn(browser, "operator");
  await page.goto(`/apps/${app.id}/history`);
  await page.getByRole("link", { name: "Roll back to serial 1" }).click();
  await expect(page.getByText("This changes Terraform's record, and no infrastructure")).toBeVisible();
  await expect(page.getByText("A running apply would not notice")).toBeVisible();
  await expect(page.getByRole("region", { name: "Orphaned" })).toContainText('id = "queue-7"');
  await expect(page.getByRole("region", { name: "Back in the state" })).toContainText("terraform_data.cache");
  await expect(page.getByRole("region", { name: "Secrets that revert" })).toContainText("password");
  await expect(page.getByText("Statehouse may not write")).toHaveCount(0);
  expect(await page.content()).not.toContain("-Secret-");
  await expectAccessible(page);

  const button = page.getByRole("button", { name: "Roll back to serial 1" });
  await fill(page, "shoe");
  await expect(button).toBeDisabled();
  await fill(page, "shop", "<b>Bad</b> apply");
  const lock = newLock({ operation: "OperationTypeApply", info: "", who: "ci@runner" });
  await fileLock(bucket.storage).acquire(app.key, lock);
  await button.click();
  await expect(page.getByRole("alert").filter({ hasText: "locked by ci@runner" })).toBeVisible();

  const locks = await page.context().newPage();
  await locks.goto("/locks", { waitUntil: "networkidle" });
  await expectAccessible(locks);
  await locks.getByRole("button", { name: "Release the lock on shop" }).click();
  await locks.getByLabel("Reason").fill("The runner died");
  const next = newLock({ operation: "OperationTypeApply", info: "", who: "next@runner" });
  await fileLock(bucket.storage).release(app.key, lock.id);
  await fileLock(bucket.storage).acquire(app.key, next);
  await locks.getByRole("button", { name: "Release lock" }).click();
  // The refusal outlives the row that it was about.
  await expect(locks.locator("main")).toContainText(next.id);
  await expect(locks.getByRole("dialog")).toContainText("nothing was released. The state is now locked by next@runner");
  await locks.keyboard.press("Escape");
  await locks.getByRole("button", { name: "Release the lock on shop" }).click();
  await locks.getByLabel("Reason").fill("That one died too");
  await locks.getByRole("button", { name: "Release lock" }).click();
  await expect(locks.getByText("No state is locked")).toBeVisible();
  await locks.close();

  await button.click();
  await expect(page.getByText("Rolled back to serial 1, as serial 3")).toBeVisible();
  expect(await app.text()).toBe(withSerial(first, 3));
  await expect(page.getByRole("region", { name: "Left orphaned" })).toContainText('id = "queue-7"');
  await page.getByRole("link", { name: "Back to history" }).click();
  await expect(page.getByRole("list", { name: "Versions" })).toContainText("<b>Bad</b> apply");
  await page.getByRole("link", { name: "See the result" }).click();
  await expect(page.getByRole("region", { name: "Left orphaned" })).toContainText('id = "queue-7"');
  await page.goBack();
  await page.getByRole("link", { name: "Undo this rollback" }).click();
  await expect(page.getByText("No object is forgotten")).toBeVisible();
  await fill(page, "shop");
  await page.getByRole("button", { name: "Roll back to serial 2" }).click();
  await expect(page.getByText("Rolled back to serial 2, as serial 4")).toBeVisible();
  expect(await app.text()).toBe(withSerial(second, 4));
  await page.context().close();
});

test("a rollback whose answer is lost ends on its result", async ({ browser }) => {
  const app = await store("unanswered", [first, second]);
  const page = await house.signIn(browser, "operator");
  await page.goto(app.path);
  await fill(page, "unanswered");
  let arrives = false;
  await page.route("**/api/v1/apps/*/rollback", async (route) => {
    if (arrives) await route.fetch();
    await route.abort();
  });
  const button = page.getByRole("button", { name: "Roll back to serial 1" });
  await button.click();
  await expect(page.getByText("Statehouse has no record of it so far")).toBeVisible();
  arrives = true;
  await button.click();
  await expect(page.getByText("Rolled back to serial 1, as serial 3", { exact: true })).toBeVisible();
  await page.goto(app.path);
  await expect(page.getByText("has already been rolled back to serial 1")).toBeVisible();
  await page.context().close();
});

test("a head that changes under the page must be looked at, and a corrupt one needs consent", async ({ browser }) => {
  const app = await store("broken", [first, second]);
  const page = await house.signIn(browser, "operator");
  await page.goto(app.path);
  await fill(page, "broken");
  await bucket.storage.put(app.key, Buffer.from(second.slice(0, 200)));
  const button = page.getByRole("button", { name: "Roll back to serial 1" });
  await expect(page.getByText("The state changed while this page was open")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("Make it again");
  await expect(button).toBeDisabled();
  await page.getByRole("button", { name: "I have read the new preview" }).click();
  await fill(page, "broken");
  await expect(button).toBeDisabled();
  await page.getByLabel("Replace the state that cannot be read").check();
  await button.click();
  await expect(page.getByText("There is no undo")).toBeVisible();
  expect(await app.text()).toBe(withSerial(first, 3));
  await house.sync();
  await page.goto(`/apps/${app.id}/history`);
  await expect(page.getByRole("link", { name: "Roll back to serial 2" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Undo this rollback" })).toHaveCount(0);
  await page.context().close();
});

test("under a rule, nothing is written until a second operator confirms", async ({ browser }) => {
  await house.api("/approval-rules", { body: { pattern: "guarded", secondOperator: true } });
  const app = await store("guarded", [first, second]);
  const page = await house.signIn(browser, "operator");
  await page.goto(app.path);
  await fill(page, "guarded");
  await page.getByRole("button", { name: "Ask a second operator" }).click();
  await expect(page.getByText("another operator must confirm it")).toBeVisible();
  expect(await app.text()).toBe(second);

  const colleague = await house.signIn(browser, "operator", "second-operator");
  await colleague.goto("/locks");
  await colleague.getByRole("link", { name: "Review", exact: true }).click();
  await colleague.getByLabel("to confirm").fill("guarded");
  await colleague.getByRole("button", { name: "Confirm and roll back" }).click();
  for (const each of [colleague, page]) {
    await expect(each.getByText("Rolled back to serial 1, as serial 3")).toBeVisible();
    await each.context().close();
  }
});

test("with read-only credentials, the missing permission is named before the button is pressed", async ({
  browser,
}) => {
  const app = await store("watched", [first, second], readOnly);
  const page = await house.signIn(browser, "operator");
  await page.goto(app.path);
  await expect(page.getByText("The credentials lack the permission s3:PutObject")).toBeVisible();
  await page.context().close();
});

test("the API needs three fields, and a repeat is a 409 unless it repeats the key", async () => {
  const app = await store("scripted", [first, second]);
  expect(await house.api(app.path)).toMatchObject({
    orphaned: ["terraform_data.queue"],
    resurrected: ["terraform_data.cache"],
    changes: { length: 3 },
  });
  const body = { to: app.to, expectedHead: app.head, reason: "A bad apply" };
  const post = async (call: object) => (await house.fetch(`/apps/${app.id}/rollback`, { body, ...call })).status;
  const keyed = { headers: { "idempotency-key": "one" } };
  expect(await post({ body: { ...body, reason: " " } })).toBe(400);
  expect([await post(keyed), await post(keyed), await post({})]).toEqual([200, 200, 409]);
  expect((await house.api(`/apps/${app.id}/versions`)).items).toHaveLength(3);
});
