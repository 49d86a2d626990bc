import { expect, test } from "@playwright/test";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";

const script = (last: string): string =>
  `${Array.from({ length: 50_000 }, (_, at) => `echo step ${at} of the set-up of this host`).join("\n")}\nexport PASSWORD=Tr0ub4dor-and-3\n${last}`;
const hosts = Array.from({ length: 20_000 }, (_, at) => `host ${at}`);

function state(serial: number): Buffer {
  const attributes = { id: "web", hosts, user_data: script(`echo release ${serial}`) };
  const resources = [{ mode: "managed", type: "example_server", name: "web", instances: [{ attributes }] }];
  return Buffer.from(
    JSON.stringify({ version: 4, serial, lineage: "l", outputs: { hosts: { value: hosts } }, resources }),
  );
}

let statehouse: Statehouse;
let app: string;

test.beforeAll(async () => {
  statehouse = await startStatehouse();
  for (const serial of [1, 2]) await statehouse.store.put("large.tfstate", state(serial));
  await statehouse.sync();
  app = `/apps/${await statehouse.appId("large.tfstate")}`;
});
test.afterAll(() => statehouse.stop());

test("pages hold the start of a large value, and the rest comes when it is asked for", async ({ browser }) => {
  const page = await statehouse.signIn(browser, "viewer");
  const open = async (path: string): Promise<void> =>
    expect((await (await page.goto(app + path))!.body()).length, path).toBeLessThan(600_000);

  await open("");
  await expect(page.getByText("echo step 1000 of")).toHaveCount(0);
  await expect(async () => {
    await page.getByRole("button", { name: /Show more \([\d,]+ characters left/ }).click();
    await expect(page.getByText("echo step 1000 of")).toBeVisible({ timeout: 3000 });
  }).toPass();
  await page.getByRole("button", { name: "Show more (19,900 items left)" }).click();
  await expect(page.getByText('"host 399"')).toBeVisible();
  await expect(page.getByRole("button", { name: "Show more (19,600 items left)" })).toBeVisible();

  await open(`/outputs?path=${JSON.stringify(["hosts", 15_000])}`);
  await expect(page.locator("[aria-current=location]")).toContainText('[15000] "host 15000"');
  await expectAccessible(page);

  await open("/diff");
  await expect(page.getByText("echo release 2")).toBeVisible();

  await open("/resource?resource=example_server.web");
  await expect(page.getByText("And 19,701 more attributes")).toBeVisible();
  await page.getByRole("link", { name: "Show the whole value" }).click();
  await expect(page.locator("[aria-current=location]")).toContainText("user_data");
});

test("the API gives the whole of it, masked, and so do its pieces", async () => {
  const masked = script("echo release 2").replace("Tr0ub4dor-and-3", "(sensitive)");
  const { items } = await statehouse.api(`${app}/versions/head/resources`);
  expect(items[0].attributes.user_data === masked).toBe(true);
  const { changes } = await statehouse.api(`${app}/diff`);
  expect(changes[0].attributes[0].after === masked).toBe(true);
  const piece = `${app}/versions/head/value?resource=example_server.web&path=["user_data"]&from=${masked.length - 60}`;
  expect((await statehouse.api(piece)).value).toEqual({ $: "partial", text: masked.slice(-60), reasons: ["name"] });
});
