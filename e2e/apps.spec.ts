/** The Apps and App screens with awkward contents, and what is said when the bucket is out of reach. */
import { expect, type Page, test } from "@playwright/test";
import { fixture } from "./harness/installation";
import { createBucket, createUser, sharedMinio } from "./harness/minio";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallState } from "./harness/states";
import { hasTools, tempDir } from "./harness/tools";

test.describe("an awkward estate", () => {
  let statehouse: Statehouse;
  let page: Page;
  let lineages = 0;
  const open = async (key: string, rest = "") => page.goto(`/apps/${await statehouse.appId(key)}${rest}`);
  const one = (size: number) =>
    smallState(size, { a: { attributes: { id: "a", size } } }, { lineage: `lineage-${++lineages}` });

  test.beforeAll(async ({ browser }) => {
    statehouse = await startStatehouse();
    const { store } = statehouse;
    const many = Object.fromEntries(
      Array.from({ length: 10_000 }, (_, n) => [`r${n}`, { attributes: { id: `id-${n}` } }]),
    );
    await store.put("large.tfstate", smallState(1, many));
    await store.put("broken.tfstate", one(1));
    await store.put("broken.tfstate", one(2).subarray(0, 99));
    await store.put("sealed.tfstate", fixture("states/encrypted-opentofu.tfstate"));
    await store.put("retired.tfstate", one(1));
    await store.put("retired.tfstate", smallState(2, {}, { lineage: `lineage-${lineages}` }));
    await store.delete("retired.tfstate");
    await store.put("busy.tfstate", one(1));
    await store.put(
      "busy.tfstate.tflock",
      Buffer.from(JSON.stringify({ ID: "1", Who: "ci@runner", Operation: "OperationTypeApply" })),
    );
    for (let n = 0; n < 20; n++) await store.put(`sandbox/pr-${n}.tfstate`, one(1));
    await statehouse.sync();
    page = await statehouse.signIn(browser, "viewer");
  });
  test.afterAll(() => statehouse.stop());

  test("trouble comes first, sandboxes fold, retired apps hide, and favourites pin", async () => {
    await page.goto("/");
    await expect(page.getByRole("link", { name: "broken is unreadable" })).toBeVisible();
    await expect(page.getByText("By ci@runner for apply")).toBeVisible();
    await expect(page.getByRole("row", { name: /sandbox\/pr-/ })).toHaveCount(3);
    await expect(page.getByRole("row", { name: /retired/ })).toHaveCount(0);
    await expectAccessible(page);
    await page.getByRole("link", { name: "Show 1 retired" }).click();
    await expect(page.getByRole("row", { name: /retired/ })).toContainText("Retired");
    await page.getByRole("link", { name: "Show all 20" }).click();
    await expect(page.getByRole("row", { name: /sandbox\/pr-/ })).toHaveCount(20);
    await page.getByRole("button", { name: "Pin sandbox/pr-7" }).click();
    await expect(page.getByRole("rowgroup").filter({ hasText: "Pinned" })).toContainText("sandbox/pr-7");
    await page.getByLabel("Filter apps").fill("pr-12");
    await expect(page.getByRole("row", { name: /sandbox\/pr-/ })).toHaveText([/pr-12/]);
  });

  test("a state that cannot be read never looks empty or unchanged", async () => {
    await open("sealed.tfstate");
    await expect(page.getByRole("main")).toContainText(/This state is encrypted.*serial \d+ · lineage \w+/s);
    await open("broken.tfstate", "/diff");
    await expect(page.getByRole("main")).toContainText("truncated");
    await expect(page.getByLabel("Filter changes")).toHaveCount(0);
    await page.getByRole("link", { name: "See the last readable version" }).click();
    await expect(page.getByRole("article", { name: "thing.a" })).toBeVisible();
    await open("retired.tfstate");
    await expect(page.getByText("This state was deleted")).toBeVisible();
    await open("busy.tfstate", "/outputs");
    await expect(page.getByRole("main")).toContainText("Locked by ci@runner");
    await expectAccessible(page);
  });

  test("ten thousand instances are drawn a screenful at a time, and the URL restores the view", async () => {
    await open("large.tfstate");
    const rows = page.getByRole("navigation", { name: "Resources" }).getByRole("button");
    await expect(page.getByRole("article", { name: "thing.r0" })).toBeVisible();
    await expect(async () => {
      await page.keyboard.press("/");
      await expect(page.getByLabel("Filter resources")).toBeFocused({ timeout: 500 });
    }).toPass();
    expect(await rows.count()).toBeLessThan(100);
    await page.keyboard.type("r9999");
    await rows.filter({ hasText: "thing.r9999" }).click();
    await expect(page.getByRole("article")).toContainText("id-9999");
    await page.reload();
    await expect(page.getByRole("article")).toContainText("id-9999");
    await expect(rows).toHaveText(["thing.r9999"]);
  });
});

test("a missing permission is named on the page and by doctor", async ({ browser }) => {
  test.skip(!hasTools("minio", "mc"), "needs MinIO");
  const bucket = await createBucket(sharedMinio(), { versioning: false });
  await bucket.storage.put("shop.tfstate", smallState(1));
  const healthy = await runCommand(["doctor"], { env: bucket.env, cwd: tempDir() });
  expect(healthy).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Read the state shop.tfstate.*mc version enable/s),
  });

  const { env } = bucket.as(await createUser(sharedMinio(), ["s3:GetObject"]));
  expect(await runCommand(["doctor"], { env, cwd: tempDir() })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("s3:ListBucket"),
  });
  const statehouse = await startStatehouse(env);
  const page = await statehouse.signIn(browser, "viewer");
  await page.goto("/");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("s3:ListBucket");
  await expect(page.getByRole("region", { name: "Getting started" })).not.toContainText("Ready");
  await statehouse.stop();
});
