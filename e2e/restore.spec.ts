import { expect, type Page, test } from "@playwright/test";
import { stateOf } from "@/lib/writes/rollback/testing";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";

let house: Statehouse;

test.beforeAll(async () => {
  house = await startStatehouse();
});
test.afterAll(() => house?.stop());

const web = { id: "web-1", $: { dependencies: ["t.disk"] } };
const lost = { "t.disk": "disk-1", "t.web": web, 'module.net["eu"].t.a': "net-a", 'module.net["eu"].t.b': "net-b" };
const sized = (size: number) => ({ "t.db": { id: "db-1", size } });

async function store(name: string, texts: string[]) {
  const key = `${name}.tfstate`;
  for (const text of texts) await house.store.put(key, Buffer.from(text));
  await house.sync();
  const id = await house.appId(key);
  const ids = (await house.api(`/apps/${id}/versions`)).items.map((version) => version.id).reverse();
  return { id, ids, text: async () => Buffer.from((await house.store.get(key))!.bytes).toString() };
}

async function confirm(page: Page, name: string, button: string) {
  await page.getByLabel("Reason").fill("Removed by mistake");
  await page.getByLabel("to confirm").fill(name);
  await page.getByRole("button", { name: button }).click();
}

test("an operator restores a deleted resource, then undoes the rest of the write", async ({ browser }) => {
  const app = await store("shop", [stateOf(1, { ...sized(1), ...lost }), stateOf(2, sized(2)), stateOf(3, sized(3))]);
  const page = await house.signIn(browser, "operator");
  await page.goto(`/apps/${app.id}/resource?resource=t.web`, { waitUntil: "networkidle" });
  await page.getByRole("link", { name: "Restore", exact: true }).click();
  await expect(page.getByRole("checkbox", { name: "t.web" })).toBeChecked();
  await page.getByRole("button", { name: "Tick it too" }).click();
  await expect(page).toHaveURL(/address=t\.web&address=t\.disk/);
  await page.reload({ waitUntil: "networkidle" });
  await expect(page.getByRole("region", { name: "What is undone" })).toContainText("brings back 2 resources.");
  await expectAccessible(page);
  await confirm(page, "shop", "Restore 2 resources from serial 1");
  await expect(page.getByText("Restored 2 resources from serial 1, as serial 4")).toBeVisible();
  expect(await app.text()).toBe(stateOf(4, { ...sized(3), "t.disk": "disk-1", "t.web": web }));

  await page.getByRole("link", { name: "Back to history" }).click();
  await expect(page.getByRole("listitem", { name: "serial 4" })).toContainText("Restored 2 resources from serial 1");
  await page.getByRole("listitem", { name: "serial 2" }).getByRole("link", { name: "Undo this write" }).click();
  await expect(page.getByText("1 resource changed again after serial 2")).toBeVisible();
  await expect(page.getByRole("checkbox", { name: 'module.net["eu"]', exact: true })).toBeChecked();
  await page.getByRole("button", { name: "Untick it" }).click();
  await expect(page.getByRole("checkbox", { name: "t.db" })).not.toBeChecked();
  await confirm(page, "shop", "Restore 2 resources from serial 1");
  await expect(page.getByText("as serial 5")).toBeVisible();
  expect(await app.text()).toBe(stateOf(5, { ...sized(3), ...lost }));
  await page.context().close();
});

test("hundreds of ticks stay in the URL, and clearing them is never a whole rollback", async ({ browser }) => {
  const many = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`t.n[${at}]`, `id-${at}`]));
  const app = await store("many", [stateOf(1, many), stateOf(2, {})]);
  const page = await house.signIn(browser, "operator");
  await page.goto(`/apps/${app.id}/rollback?to=${app.ids[0]}`, { waitUntil: "networkidle" });
  await page.getByLabel("Filter what to restore").fill("[1");
  await page.getByRole("button", { name: "Tick these 111" }).click();
  await expect(page).toHaveURL(/ticks=/);
  await page.reload({ waitUntil: "networkidle" });
  await expect(page.getByRole("button", { name: "Restore 111 resources from serial 1" })).toBeVisible();
  await page.getByLabel("Filter changes").fill("t.n[199]");
  await expect(page.getByText("1 of 111 changes")).toBeVisible();
  await page.getByRole("button", { name: "Clear", exact: true }).click();
  await expect(page.getByText("Tick at least one resource or module.")).toBeVisible();

  const path = `/apps/${app.id}/rollback`;
  for (const query of ["address=", "address=t.n&address=t.m", "addresses=t.n"])
    expect((await house.fetch(`${path}?to=${app.ids[0]}&${query}`)).status, query).toBe(400);
  for (const given of [{ addresses: [] }, { addresses: null }, { address: "t.n" }]) {
    const body = { to: app.ids[0], expectedHead: app.ids[1], reason: "r", ...given };
    expect((await house.fetch(path, { body })).status, JSON.stringify(given)).toBe(400);
  }
  const { resurrected } = await house.api(`/apps/${app.id}/rollback?to=${app.ids[0]}&address=t.n[1]&address=t.n[2]`);
  expect(resurrected).toEqual(["t.n[1]", "t.n[2]"]);
  await page.context().close();
});

test("the HTTP backend serves what was restored", async () => {
  for (const body of [stateOf(1, { ...sized(1), ...lost }), stateOf(2, sized(2))])
    await house.fetch("/api/backend/served", { body });
  await house.sync();
  const { id } = (await house.api("/apps")).items.find(({ name }) => name === "served");
  const [head, old] = (await house.api(`/apps/${id}/versions`)).items;
  const addresses = ["t.disk", "t.web", "module.net"];
  await house.api(`/apps/${id}/rollback`, { body: { to: old.id, expectedHead: head.id, reason: "r", addresses } });
  expect(await (await house.fetch("/api/backend/served")).text()).toBe(stateOf(3, { ...sized(2), ...lost }));
});
