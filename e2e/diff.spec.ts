import { expect, type Page, test } from "@playwright/test";
import { stateWith } from "@/lib/core/diff/testing";
import { diffLink } from "@/lib/core/diff-view/query";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallState } from "./harness/states";

const KEY = "diffs/shop.tfstate";
const WORKERS = 400;

function state(serial: 1 | 2): Buffer {
  const pick = <T>(first: T, second: T): T => (serial === 1 ? first : second);
  const script = Array.from({ length: 40 }, (_, line) => `echo step ${line}${line === 20 ? pick("", " twice") : ""}`);
  const objects: Parameters<typeof stateWith>[0] = [
    pick(["aws_sqs_queue.old", { id: "q-old", tags: {}, policy: null }], ["aws_sns_topic.new", { id: "t-new" }]),
    ["aws_instance.web", { id: "i-1", ami: "ami-kept", size: pick("t3.small", "t3.large"), script: script.join("\n") }],
    ["module.billing.counter.total", { id: "c-1", value: "BIG_NUMBER" }],
  ];
  for (let worker = 0; worker < WORKERS; worker++) {
    objects.push([`module.pool.worker.w${worker}`, { id: `w-${worker}`, image: pick("v1", "v2") }]);
  }
  const text = JSON.stringify(stateWith(objects, { serial }));
  return Buffer.from(text.replace('"BIG_NUMBER"', pick("9007199254740992", "9007199254740993")));
}

let statehouse: Statehouse;
let page: Page;
let url: string;

const card = (address: string) => page.getByRole("article", { name: address, exact: true });
const focused = () => page.locator(":focus");

/** The filter's shortcut works only once the page is interactive. */
async function open(href = url) {
  await page.goto(href);
  await expect(async () => {
    await page.keyboard.press("/");
    await expect(page.getByLabel("Filter changes")).toBeFocused({ timeout: 500 });
  }).toPass();
  await page.keyboard.press("Escape");
}

test.beforeAll(async ({ browser }) => {
  statehouse = await startStatehouse();
  await statehouse.store.put(KEY, state(1));
  await statehouse.store.put(KEY, state(2));
  await statehouse.sync();
  const appId = await statehouse.appId(KEY);
  const [to, from] = (await statehouse.api(`/apps/${appId}/versions`)).items;
  url = `/apps/${appId}/diff?from=${from.id}&to=${to.id}`;
  page = await statehouse.signIn(browser, "viewer");
});

test.afterAll(() => statehouse.stop());

test("what is removed comes first, and big numbers keep their digits", async () => {
  await open();
  await expect(page.getByRole("article").first()).toHaveAccessibleName("aws_sqs_queue.old");
  await expect(card("aws_sqs_queue.old").getByRole("button", { expanded: false })).toHaveText([
    "2 empty or null attributes",
  ]);
  const counter = card("module.billing.counter.total");
  await expect(counter).toContainText(/9007199254740992.*9007199254740993/);
  await counter.getByRole("button", { name: "Raw JSON" }).click();
  await expect(page.getByRole("region", { name: "After" })).toContainText('"value": 9007199254740993');
});

test("filters narrow the list and survive a reload", async () => {
  await open();
  await page.keyboard.press("/");
  await page.keyboard.type("t3.large");
  await expect(page.getByRole("article")).toHaveCount(1);
  await page.reload();
  await expect(page.getByLabel("Filter changes")).toHaveValue("t3.large");
  await expect(page.getByRole("article")).toHaveAccessibleName("aws_instance.web");

  await open();
  await page.getByLabel("Filter by module").selectOption("module.billing");
  await expect(page.getByRole("article")).toHaveCount(1);
  await page.getByRole("button", { name: /^create/i }).click();
  await page.getByRole("button", { name: "Clear filters" }).click();
  await page.getByLabel("Filter by type").selectOption("aws_sns_topic");
  await expect(page.getByRole("article")).toHaveCount(1);
  await expect(card("aws_sns_topic.new")).toBeVisible();
});

test("the keyboard walks resources and rows, and can be switched off", async () => {
  await open();
  await page.keyboard.press("n");
  await expect(card("aws_sqs_queue.old")).toBeFocused();
  await page.keyboard.press("n");
  await expect(card("aws_instance.web")).toBeFocused();
  await page.keyboard.press("j");
  await page.keyboard.press("j");
  await expect(focused()).toContainText("t3.large");
  await page.keyboard.press("k");
  await expect(focused()).toContainText("echo step 20");
  await page.keyboard.press("p");
  await expect(card("aws_sqs_queue.old")).toBeFocused();

  await page.keyboard.press("?");
  await page.getByLabel("Use single-key shortcuts").uncheck();
  await page.keyboard.press("Escape");
  await card("aws_sqs_queue.old").focus();
  await page.keyboard.press("n");
  await expect(card("aws_sqs_queue.old")).toBeFocused();
  await page.keyboard.press("?");
  await page.getByLabel("Use single-key shortcuts").check();
});

test("side by side sets the new line opposite the old one", async () => {
  await open();
  await page.getByRole("button", { name: "Side by side" }).click();
  await expect(page).toHaveURL(/layout=split/);
  const web = card("aws_instance.web");
  await expect(web.getByText("echo step 19", { exact: true })).toHaveCount(2);
  const old = await web.getByText("echo step 20", { exact: true }).first().boundingBox();
  const added = await web.getByText("twice").boundingBox();
  expect(Math.abs(added!.y - old!.y)).toBeLessThan(4);
  expect(added!.x).toBeGreaterThan(old!.x + 300);
});

test("unchanged lines and attributes are one click away", async () => {
  await open();
  const web = card("aws_instance.web");
  await expect(web).not.toContainText("echo step 5");
  await web.getByRole("button", { name: "17 unchanged lines" }).click();
  await expect(web).toContainText("echo step 5");
  await web.getByRole("button", { name: "2 unchanged attributes" }).click();
  await expect(web).toContainText("ami-kept");
});

test("a link unfolds, scrolls to and marks a row deep in a group", async () => {
  const worker = "module.pool.worker.w333";
  await page.goto(diffLink(url, worker, ["image"]));
  const row = card(worker).locator("[aria-current]");
  await expect(row).toBeFocused();
  await expect(row).toBeInViewport();
  await expect(row).toContainText("v2");
  expect(await page.getByRole("article").count()).toBeLessThan(WORKERS / 4);

  await page
    .getByRole("navigation", { name: "Outline" })
    .getByRole("link", { name: /aws_instance/ })
    .click();
  await expect(card("aws_instance.web")).toBeFocused();
  await expect(card("aws_instance.web")).toBeInViewport();
});

test("a failed request says so and can be tried again", async () => {
  await open();
  await page.route("**/diff/view?*", (route) => route.abort(), { times: 1 });
  await page.getByLabel("Filter by type").selectOption("counter");
  await expect(page.getByText("could not be reached")).toBeVisible();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("article")).toHaveCount(1);
});

test("a long run of rows grows by one answer at a time, also after a failure", async () => {
  const key = "diffs/wide.tfstate";
  for (const serial of [1, 2]) {
    const attributes = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`setting_${n}`, serial]));
    await statehouse.store.put(key, smallState(serial, { wide: { attributes } }));
  }
  await statehouse.sync();
  await open(`/apps/${await statehouse.appId(key)}/diff`);
  const rows = card("thing.wide").locator("[data-stop=row]");
  const more = card("thing.wide").getByRole("button", { name: "more changes" });
  await page.route("**/diff/view?*", (route) => route.abort(), { times: 1 });
  await more.click();
  await expect(more).toContainText("could not be reached");
  await expect(rows).toHaveCount(30);
  await more.click();
  await expect(more).toHaveText("70 more changes");
  await more.click();
  await expect(rows).toHaveCount(200);
});

test("an answer is kept while it is shown and for a while after, and then let go", async ({ browser }) => {
  const reader = await statehouse.signIn(browser, "viewer");
  await reader.clock.install();
  let asked = 0;
  reader.on("request", (request) => void (request.url().includes("ask=unchanged") && asked++));
  await reader.goto(`${url}&q=t3.large&unchanged=1`);
  const fold = reader.getByRole("button", { name: "2 unchanged attributes" });
  const kept = reader.getByText("ami-kept");
  await expect(kept).toBeVisible();
  await reader.clock.fastForward("10:00");
  for (const [away, requests] of [
    ["00:01", 1],
    ["01:00", 2],
  ] as const) {
    await fold.click();
    await expect(kept).toBeHidden();
    await reader.clock.fastForward(away);
    await fold.click();
    await expect(kept).toBeVisible();
    expect(asked).toBe(requests);
  }
  await reader.close();
});

test("the screen is accessible in light and dark, and fits a phone", async () => {
  await open();
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.reload();
    await expectAccessible(page);
  }
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
});
