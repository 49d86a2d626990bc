/** An admin's masking controls, from the screens. */
import { expect, type Page, test } from "@playwright/test";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallPlan, smallSchema, smallState } from "./harness/states";

const GENERATED = "q7Zp2Lx9Vb4Nc8Rt1Kw5";

let house: Statehouse;
let page: Page;
let app: string;

const dialog = () => page.getByRole("dialog");

test.beforeAll(async ({ browser }) => {
  house = await startStatehouse();
  for (const serial of [1, 2]) {
    const attributes = {
      handle: GENERATED,
      label: "plum-orchard-4471",
      region: "eu-west-1",
      script: `#!/bin/sh\njoin quince-meadow-${serial} --now\n`,
      wire: "walnut-harbour-90",
    };
    const outputs = { dial: { value: 48213977, type: "number" } };
    await house.store.put("shop.tfstate", smallState(serial, { a: { attributes } }, { outputs }));
  }
  await house.sync();
  app = `/apps/${await house.appId("shop.tfstate")}`;
  page = await house.signIn(browser, "admin");
});
test.afterAll(async () => {
  await page.context().close();
  await house.stop();
});

/** A page polls only once React has taken it over. */
async function open(path: string) {
  await page.goto(path);
  await page.waitForResponse("**/api/v1/sync");
}

async function confirm(button: string) {
  await expectAccessible(page);
  await dialog().getByRole("button", { name: button }).click();
  await expect(dialog().getByRole("status")).toContainText("Done");
  await page.keyboard.press("Escape");
}

test("others are offered no control", async ({ browser }) => {
  const other = await house.signIn(browser, "operator");
  await other.goto(`${app}?resource=thing.a`);
  await expect(other.getByText("it looks generated")).toBeVisible();
  await expect(other.getByRole("button", { name: /Mark as secret|Not a secret/ })).toHaveCount(0);
  await other.context().close();
});

test("a whole value is marked in the resource browser, and a region is not followed", async () => {
  await open(`${app}?resource=thing.a`);
  await page.getByRole("button", { name: "Mark as secret: region" }).click();
  await expect(dialog()).toContainText("Only this path will be masked");
  await dialog().getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("button", { name: "Mark as secret: region" })).toBeFocused();

  await page.getByRole("button", { name: "Mark as secret: label" }).click();
  await expect(dialog()).toContainText("cannot be undone");
  await expect(dialog().getByLabel("Keep masking this path")).toBeChecked();
  await confirm("Mark as secret");
  await expect(page.getByRole("main")).not.toContainText("plum-orchard-4471");
  expect(house.process.output()).not.toContain("plum-orchard-4471");
});

test("a number among the outputs is masked by a rule", async () => {
  await open(`${app}/outputs`);
  await page.getByRole("button", { name: "Mark as secret: output.dial" }).click();
  await confirm("Mark as secret");
  await expect(page.getByRole("main")).not.toContainText("48213977");
});

test("a part of an old text is marked in a diff", async () => {
  await open(`${app}/diff`);
  await page.locator("[data-stop=row]", { hasText: "script" }).hover();
  await page.getByRole("button", { name: "Mark as secret: script" }).click();
  await dialog().getByLabel("Which value").selectOption({ label: "Old: script of thing.a" });
  await dialog().getByRole("textbox").fill("quince-meadow-2");
  await expect(dialog().getByRole("button", { name: "Mark as secret" })).toBeDisabled();
  await dialog().getByRole("textbox").fill("quince-meadow-1");
  await confirm("Mark as secret");
  await expect(page.getByRole("main")).not.toContainText("quince-meadow-1");
  await page.goto(`${app}?resource=thing.a`);
  await expect(page.getByRole("article")).toContainText("quince-meadow-2");
});

test("a value inside a block is marked in a plan", async () => {
  const body = smallPlan({ hooks: [{ name: "first", call: "medlar-valley-33" }] });
  const { id } = await house.api(`${app}/plans`, { body });
  await open(`/plans/${id}`);
  await page.locator("[data-stop=row]", { hasText: "medlar-valley-33" }).hover();
  await page.getByRole("button", { name: /Mark as secret: hooks/ }).click();
  await dialog().getByLabel("Which value").selectOption({ label: "hooks.0.call of thing.a" });
  await confirm("Mark as secret");
  await expect(page.getByRole("main")).not.toContainText("medlar-valley-33");
});

test("a generated value is shown, and masked again when its rule is removed", async () => {
  await open(`${app}?resource=thing.a`);
  await page.getByRole("button", { name: "Not a secret: handle" }).click();
  await expect(dialog()).toContainText("Stored plans, and versions that the bucket has lost, stay masked");
  await confirm("Show it");
  await expect(page.getByRole("main")).toContainText(GENERATED);

  await open("/settings/masking");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Remove handle of thing.a" }).click();
  await dialog().getByRole("button", { name: "Remove" }).click();
  await expect(dialog()).toBeHidden();
  await house.sync();
  await page.goto(`${app}?resource=thing.a`);
  await expect(page.getByText("it looks generated")).toBeVisible();
});

test("a schema is uploaded after a wrong file, and masks its attribute", async () => {
  const send = async (buffer: Buffer) => {
    await dialog()
      .getByLabel("Schema file")
      .setInputFiles({ name: "schema.json", mimeType: "application/json", buffer });
    await dialog().getByRole("button", { name: "Upload" }).click();
  };
  await open("/settings/masking");
  await page.getByRole("button", { name: "Upload a schema" }).click();
  await send(smallState(1));
  await expect(dialog().getByRole("alert")).toContainText("not a provider schema");
  await expectAccessible(page);
  await send(smallSchema("thing", { wire: { type: "string", sensitive: true } }));
  await expect(page.getByRole("list", { name: "Provider schemas" })).toContainText("1 type · 1 sensitive attribute");
  await house.sync();
  await page.goto(`${app}?resource=thing.a`);
  await expect(page.getByRole("article")).toContainText("wire");
  await expect(page.getByRole("article")).not.toContainText("walnut-harbour-90");
});
