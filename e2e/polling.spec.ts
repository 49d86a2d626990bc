/** An open page keeps up with the server, and what it fetched earlier never hides something newer. */
import { expect, type Page, type Route, test } from "@playwright/test";
import { fixture, PASSWORD, storeEstate } from "./harness/installation";
import { type Statehouse, startStatehouse } from "./harness/statehouse";
import { smallState } from "./harness/states";
import { waitFor } from "./harness/tools";

const SYNC = "**/api/v1/sync";
const DISCUSSION = "**/discussion?*";

const standing = (page: Page) => page.getByRole("status", { name: "Standing" });
const outage = (page: Page) => page.getByText("Statehouse is not answering");

let house: Statehouse;

test.beforeAll(async () => {
  house = await startStatehouse();
  await storeEstate(house.store, ["shop-prod"]);
  await house.sync();
});

test.afterEach(({ browser }) => Promise.all(browser.contexts().map((context) => context.close())));
test.afterAll(() => house.stop());

/** A page polls only once React has taken it over. */
async function open(page: Page, path: string) {
  await page.goto(path);
  await page.waitForResponse(SYNC);
}

/** Holds back every such request, and gives a function that hands them over one by one. */
async function hold(page: Page, url: string) {
  const held: Route[] = [];
  await page.route(url, (route) => void held.push(route));
  return async () => {
    await waitFor(`a request to ${url}`, async () => held.length > 0);
    return held.shift()!;
  };
}

async function submitPlan(title: string) {
  const body = fixture("estate/shop-prod/plans/pending-1.plan.json");
  const { id } = await house.api(`/apps/${await house.appId("shop-prod.tfstate")}/plans?title=${title}`, { body });
  return `/plans/${id}`;
}

function setVisibility(page: Page, state: DocumentVisibilityState) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "visibilityState", { value, configurable: true });
    Object.defineProperty(document, "hidden", { value: value === "hidden", configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, state);
}

test("two failures in a row are an outage, one is not, and an answer ends it", async ({ browser }) => {
  const page = await house.signIn(browser, "viewer");
  const nextPoll = await hold(page, SYNC);
  await page.goto("/");
  let poll = await nextPoll();
  for (const [answered, notices] of [
    [false, 0],
    [true, 0],
    [false, 0],
    [false, 1],
    [true, 0],
  ] as const) {
    await (answered ? poll.continue() : poll.abort());
    poll = await nextPoll();
    await expect(outage(page)).toHaveCount(notices);
  }
});

test("a hidden tab asks nothing, in an outage or out of one, and catches up once shown", async ({ browser }) => {
  const page = await house.signIn(browser, "viewer");
  await page.clock.install();
  const path = await submitPlan("Hidden");
  await open(page, path);
  const polls: string[] = [];
  page.on("request", (request) => void (/\/sync$|\/discussion/.test(request.url()) && polls.push(request.url())));
  async function hideForAMinute() {
    await setVisibility(page, "hidden");
    // The answer to this comes after the report of every earlier request.
    const settle = () => page.evaluate(() => fetch("/api/health").then(({ ok }) => ok, Boolean));
    await settle();
    polls.length = 0;
    await page.clock.runFor(60_000);
    await settle();
    expect(polls).toEqual([]);
    await setVisibility(page, "visible");
  }

  await hideForAMinute();
  await page.context().setOffline(true);
  await expect(outage(page)).toBeVisible();
  await hideForAMinute();
  await house.api(`${path}/comments`, { body: { body: "While you were away" } });
  await page.context().setOffline(false);
  await expect(page.getByText("While you were away")).toBeVisible();
  await expect(outage(page)).toBeHidden();
});

test("an ended session leads to sign-in, and the next person sees their own page", async ({ browser }) => {
  await house.signIn(browser, "viewer");
  const page = await house.signIn(browser, "reviewer");
  const path = await submitPlan("Shared");
  await open(page, path);
  await expect(page.getByRole("button", { name: "Approve" })).toBeVisible();
  await page.context().clearCookies();
  await page.waitForURL(/\/sign-in\?next=/);

  await hold(page, DISCUSSION);
  await page.getByLabel("Email").fill("viewer@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByLabel("Password").press("Enter");
  await expect(page.getByRole("region", { name: "Your review" })).toContainText("You cannot review this app.");
  await expect(page.getByRole("button", { name: "Approve" })).toHaveCount(0);
});

test("someone whose role is taken away loses the open page", async ({ browser }) => {
  const page = await house.signIn(browser, "viewer", "leaver");
  await open(page, "/plans?view=all");
  const { id } = await (await page.request.get("/api/v1/me")).json();
  await house.api(`/users/${id}`, { method: "PATCH", body: { role: null } });
  await page.waitForURL("/not-allowed");
});

test("a poll that a verdict overtook does not take the verdict off the page", async ({ browser }) => {
  const page = await house.signIn(browser, "reviewer");
  const nextPoll = await hold(page, DISCUSSION);
  await page.goto(await submitPlan("Overtaken"));
  const early = await nextPoll();
  const response = await early.fetch();
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("dialog")).toBeVisible();
  for (const tick of await page.getByRole("dialog").getByRole("checkbox").all()) await tick.check();
  await page.getByRole("button", { name: "Approve revision 1" }).click();
  await (await nextPoll()).continue();
  await expect(standing(page)).toHaveText("Approved by reviewer.");
  await early.fulfill({ response });
  await nextPoll();
  await expect(standing(page)).toHaveText("Approved by reviewer.");
});

test("a plan that is opened again shows what it was rendered with, and the palette asks anew", async ({ browser }) => {
  const page = await house.signIn(browser, "viewer");
  const path = await submitPlan("Revisited");
  await open(page, path);
  async function jumpTo(words: string) {
    await page.keyboard.press("Control+k");
    await page.keyboard.type(words);
    await expect(page.getByRole("option", { name: `All results for ${words}` })).toBeVisible();
  }
  await hold(page, DISCUSSION);
  await jumpTo("revisited");
  await expect(page.getByRole("option", { name: "Revisited" })).toHaveCount(2);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Timeline" }).click();
  await page.waitForURL("/timeline");

  await house.api(`${path}/comments`, { body: { body: "Said in between" } });
  await submitPlan("Revisited+too");
  await jumpTo("revisited");
  await expect(page.getByRole("option", { name: "Revisited" })).toHaveCount(3);
  await page.getByRole("option", { name: /^Revisited(?! too)/ }).click();
  await expect(page.getByText("Said in between")).toBeVisible();
});

test("the palette says when it cannot search, and goes on with the next word", async ({ browser }) => {
  const page = await house.signIn(browser, "viewer");
  await open(page, "/");
  await page.route("**/search/jump?q=sho", (route) => route.abort());
  await page.keyboard.press("Control+k");
  await page.keyboard.type("sho");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("could not be reached");
  await expect(page.getByRole("option")).toHaveText(["All results for sho"]);
  await page.keyboard.type("p-prod");
  await expect(page.getByRole("option", { selected: true })).toContainText("shop-prod");
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveCount(0);
});

test("a value that turns out to be secret leaves every open page that had fetched it", async ({ browser }) => {
  const value = "plum-Orchard-4471";
  const state = (size: number, lineage: string) =>
    smallState(
      size,
      { a: { attributes: { id: "a" } }, b: { attributes: { id: "b", size, label: value } } },
      { lineage },
    );
  await house.store.put("late.tfstate", state(1, "late"));
  await house.store.put("late.tfstate", state(2, "late"));
  await house.store.put("twin.tfstate", state(3, "twin"));
  await house.sync();
  const [app, twin] = [await house.appId("late.tfstate"), await house.appId("twin.tfstate")];
  const [, older] = (await house.api(`/apps/${app}/versions`)).items;

  const paths = [
    `/apps/${app}`,
    `/apps/${app}/diff?unchanged=1`,
    `/apps/${app}/rollback?to=${older.id}&unchanged=1`,
    `/estate/compare?a=${app}&b=${twin}&unchanged=1`,
  ];
  const pages = await Promise.all(paths.map((_, number) => house.signIn(browser, "viewer", `watcher-${number}`)));
  await Promise.all(pages.map((page, number) => open(page, paths[number]!)));
  await pages[0]!.getByRole("button", { name: "thing.b" }).click();
  const things = pages.map((page) => page.getByRole("article", { name: "thing.b" }));
  for (const thing of things) await expect(thing).toContainText(value);

  await house.store.put("marker.tfstate", smallState(1, { c: { attributes: { label: value }, marked: ["label"] } }));
  await house.sync();
  for (const thing of things) {
    await expect(thing).not.toContainText(value);
    await expect(thing).toContainText("label");
  }
});
