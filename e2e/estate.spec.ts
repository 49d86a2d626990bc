import { expect, type Page, test } from "@playwright/test";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { fixture, storeEstate } from "./harness/installation";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";

test.describe.configure({ mode: "serial" });

let statehouse: Statehouse;
let page: Page;
let planId: string;
const errors: string[] = [];

test.beforeAll(async ({ browser }) => {
  statehouse = await startStatehouse();
  await storeEstate(statehouse.store);
  const broken = [resource("aws_instance.a", { id: "i-bd0760c351e221616" }, { status: "tainted" })];
  for (const serial of [5, 3])
    await statehouse.store.put("sandbox.tfstate", stateOf({ lineage: "sandbox", serial }, broken));
  const thing = (n: number) => `module.m${Math.floor(n / 20)}.aws_thing.r${n}`;
  const things = Array.from({ length: 2000 }, (_, n) =>
    resource(thing(n), { id: `r${n}` }, { dependencies: [2, 3, 5].map((part) => thing(Math.floor(n / part))) }),
  );
  await statehouse.store.put("large.tfstate", stateOf({ lineage: "large" }, things));
  await statehouse.sync();
  const body = fixture("estate/shop-prod/plans/pending-1.plan.json");
  planId = (
    await statehouse.api(`/apps/${await statehouse.appId("shop-prod.tfstate")}/plans?title=Rework orders`, { body })
  ).id;
  page = await statehouse.signIn(browser, "reviewer", "reviewer", { timezoneId: "Asia/Tokyo" });
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => void (/Content.Security.Policy/i.test(line.text()) && errors.push(line.text())));
});

test.afterEach(() => expect(errors).toEqual([]));

test.afterAll(() => statehouse.stop());

/** The palette opens only once React has taken the page over. */
async function open(path: string) {
  await page.goto(path);
  await expect(async () => {
    if (!(await page.getByRole("dialog").isVisible())) await page.keyboard.press("Control+k");
    await expect(page.getByRole("dialog")).toBeVisible({ timeout: 500 });
  }).toPass();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
}

test("search highlights the attribute that matched, and history finds what was deleted", async () => {
  await open("/search");
  const box = page.getByRole("searchbox", { name: "Search resources" });
  await box.fill("10.20.10.6");
  await box.press("Enter");
  const results = page.getByRole("list", { name: "Results" });
  await expect(results.getByRole("listitem")).toHaveCount(1);
  await expect(results).toContainText("private_ip = 10.20.10.6");
  await expect(results.locator("mark")).toHaveText("10.20.10.6");
  await expectAccessible(page);
  await box.fill("subnet-45f129b658");
  await box.press("Enter");
  await expect(page.getByRole("list", { name: "Outputs" })).toContainText("private_subnet_ids[2] = subnet-45f129b658");
  await box.fill("bastion");
  await box.press("Enter");
  await expect(page.getByText("No resource matches")).toBeVisible();
  await page.getByRole("checkbox", { name: "Include history" }).press("Space");
  await expect(results).toContainText("Deleted or moved");
  await expect(page).toHaveURL(/q=bastion&history=1/);
  expect((await statehouse.api("/search?q=10.20.10.6")).items).toMatchObject([
    { app: { key: "shop-prod.tfstate" }, address: "module.shop.aws_instance.web[0]" },
  ]);
});

test("the palette jumps to a resource, an app and a plan from the keyboard", async () => {
  await open("/estate");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("vpc-ad8f361cbe083547a");
  await expect(page.getByRole("option", { selected: true })).toContainText(/aws_vpc\.main.*id = vpc-ad8f361cbe083547a/);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/resource=aws_vpc\.main/);
  for (const [typed, id] of [
    ["shop-dev", await statehouse.appId("shop-dev.tfstate")],
    ["rework", planId],
  ]) {
    await open("/estate");
    await page.keyboard.press("Control+k");
    await page.keyboard.type(`${typed}\n`);
    await expect(page).toHaveURL(new RegExp(`/${id}$`));
  }
});

test("a resource's page follows it through a move and blames each attribute", async () => {
  const appId = await statehouse.appId("info.tfstate");
  const query = new URLSearchParams({ resource: 'aws_s3_object.page["hours.html"]' });
  await open(`/apps/${appId}/resource?${query}`);
  await expect(page.getByRole("heading", { name: 'module.strap.aws_s3_object.page["hours.html"]' })).toBeVisible();
  const changes = page.getByRole("list", { name: "Changes" });
  await expect(changes).toContainText(/moved.*From aws_s3_object.*created/);
  await expectAccessible(page);
  await page.getByRole("searchbox", { name: "Filter attributes" }).fill("content_type");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: /^Last set by/ }).getByRole("term")).toHaveText(["content_type"]);
  const { items } = await statehouse.api(`/apps/${appId}/resource/blame?${query}`);
  const { version } = items.find(({ label }: { label: string }) => label === "content_type");
  await expect(page.getByRole("region", { name: `Last set by serial ${version.serial}` })).toContainText("text/html");
  expect((await statehouse.api(`/apps/${appId}/resource/history?${query}`)).items.at(-1).version.id).toBe(version.id);
});

test("the timeline takes local times, and zooms by dragging or by keys", async () => {
  await open("/timeline");
  // What leaves a state may live on.
  await expect(page.getByText("removed", { exact: true }).first()).toBeAttached();
  await expect(page.getByText("destroy", { exact: true })).toHaveCount(0);
  const writes = page.locator("main time");
  await expect(writes).toHaveCount(20);
  await expectAccessible(page);
  const chart = page.getByRole("slider", { name: "Activity" });
  const { x, y, width } = (await chart.boundingBox())!;
  await page.mouse.move(x + 2, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 20, { steps: 3 });
  await page.mouse.up();
  await expect(page).toHaveURL(/from=.*to=/);
  await page.mouse.move(0, 0);
  const dragged = page.url();
  for (const key of ["Home", "Shift+ArrowRight", "Enter"]) await chart.press(key);
  await expect(page).not.toHaveURL(dragged);
  await page.getByLabel("From (Asia/Tokyo)").fill("2020-03-01T02:00");
  await page.getByLabel("To", { exact: true }).fill("2020-03-01T03:00");
  await page.getByRole("button", { name: "Show" }).click();
  await expect(page).toHaveURL(/from=2020-02-29T17%3A00%3A00Z&to=2020-02-29T18%3A00%3A00Z/);
  await expect(page.getByText("No state was written in this period")).toBeVisible();
  await page.getByRole("button", { name: "UTC" }).click();
  await expect(page.getByLabel("From (UTC)")).toHaveValue("2020-02-29T17:00");
  expect((await statehouse.api("/timeline?app=info")).items).toHaveLength(4);
  expect((await statehouse.fetch("/timeline/activity?from=yesterday")).status).toBe(400);
  expect(await (await page.request.get("/timeline?from=yesterday")).text()).toContain("must be a time, such as");
});

test("comparing dev with prod shows the differences that matter", async () => {
  await open(`/estate/compare?a=${await statehouse.appId("shop-dev.tfstate")}`);
  await page.getByRole("link", { name: "shop-dev against shop-prod" }).press("Enter");
  await expect(page.getByText("Of 15 resources in both, 4 differ.")).toBeVisible();
  const changes = page.getByRole("region", { name: "Resource changes" });
  await expect(changes).toContainText("retention_in_days");
  await expect(changes).not.toContainText("log-group:/shop-dev/web");
  await expectAccessible(page);
  await page.getByLabel("Against").fill("nothing");
  await page.keyboard.press("Enter");
  await expect(page.getByText("There is no such app as nothing")).toBeVisible();
  const { summary } = await statehouse.api("/estate/compare?a=shop-dev.tfstate&b=shop-prod.tfstate");
  expect(summary).toMatchObject({ onlyInA: 0, onlyInB: 1, different: 4 });
});

test("a graph expands modules and focuses on a resource, and a plan's shows its actions", async () => {
  await open(`/apps/${await statehouse.appId("shop-prod.tfstate")}/graph`);
  const graph = page.getByRole("group", { name: "Dependency graph" });
  await graph.getByRole("link", { name: "module.shop 15 resources" }).press("Enter");
  await graph.getByRole("link", { name: /^aws_iam_instance_profile\.web/ }).click();
  await expect(page.getByRole("region", { name: "Needed by" })).toContainText("module.shop.aws_instance.web");
  await expect(graph.locator(".react-flow__edge")).toHaveCount(2);
  await expectAccessible(page);
  await open(`/plans/${planId}/graph?open=*`);
  await expect(graph.getByRole("link", { name: /aws_dynamodb_table\.orders 1 to replace/ })).toHaveClass(
    /border-replace/,
  );
  await expectAccessible(page);
  expect((await statehouse.api(`/plans/${planId}/graph`)).nodes[0]).toMatchObject({
    id: "module.shop",
    actions: { replace: 1 },
  });
});

test("a graph of thousands of resources opens, follows the keyboard, and finds any of them", async () => {
  await open(`/apps/${await statehouse.appId("large.tfstate")}/graph`);
  const graph = page.getByRole("group", { name: "Dependency graph" });
  const modules = graph.locator(".react-flow__node a");
  await expect(modules).toHaveCount(100);
  await modules.last().focus();
  await page.keyboard.press("Shift+Tab");
  await expect(modules.nth(98)).toBeInViewport({ ratio: 0.99 });
  await page.getByRole("searchbox", { name: "Find a resource" }).fill("r1999");
  await page.keyboard.press("Enter");
  await page.getByRole("region", { name: "Matching resources" }).getByRole("link").press("Enter");
  await expect(page.getByRole("region", { name: "Depends on" })).toContainText("module.m49.aws_thing.r999");
});

test("the inventory clicks through to apps and resources, and exports CSV", async () => {
  await open("/estate");
  await expectAccessible(page);
  await page.getByRole("link", { name: "aws_instance 4 resources in 3 apps" }).press("Enter");
  await expect(page.getByRole("row")).toHaveCount(4);
  const csv = await page.request.get((await page.getByRole("link", { name: "Export CSV" }).getAttribute("href"))!);
  expect(await csv.text()).toContain('"type","aws_instance","shop-prod","default","shop-prod.tfstate",2');
  await page.getByRole("link", { name: "2 resources" }).click();
  await expect(page.getByRole("list", { name: "Results" }).getByRole("listitem")).toHaveCount(2);
});

test("an anomaly can be dismissed and restored", async () => {
  await open("/estate/anomalies");
  const anomalies = page.getByRole("list", { name: "Anomalies" }).getByRole("listitem");
  await expect(anomalies).toContainText(["Serial went backwards", "Tainted resources"]);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Dismiss: Serial went backwards" }).press("Enter");
  await expect(anomalies).toHaveCount(1);
  expect((await statehouse.api("/estate/anomalies")).items).toMatchObject([{ kind: "tainted" }]);
  await page.getByRole("link", { name: "Dismissed" }).click();
  await expect(anomalies).toContainText("Dismissed by reviewer@example.com");
  await page.getByRole("button", { name: "Restore" }).click();
  await expect(page.getByText("Nothing is dismissed")).toBeVisible();
});

test("the outputs map shows which consumers hold out-of-date outputs", async () => {
  const state = JSON.parse(fixture("estate/network/states/04.tfstate").toString());
  state.serial++;
  state.outputs.vpc_cidr.value = "10.99.0.0/16";
  await statehouse.store.put("network.tfstate", Buffer.from(JSON.stringify(state)));
  await statehouse.sync();
  await open("/estate/outputs");
  const readers = page.getByRole("list", { name: "Readers of network" }).getByRole("listitem");
  await expect(readers).toContainText([/shop-dev.*Out of date.*vpc_cidr/, /shop-prod.*Out of date/]);
  await expectAccessible(page);
});

test("a plan that changes an output names the apps that read it, and the Apps screen lists anomalies", async () => {
  const body = fixture("estate/network/plans/02.plan.json");
  const { id } = await statehouse.api(`/apps/${await statehouse.appId("network.tfstate")}/plans?title=Subnet`, {
    body,
  });
  await page.goto(`/plans/${id}`);
  await expect(page.getByText("2 other apps read outputs that this changes")).toBeVisible();
  await expect(page.getByText("shop-prod reads private_subnet_ids")).toBeVisible();
  await page.goto("/");
  await expect(page.getByRole("list", { name: "Anomalies" })).toContainText("Serial went backwards");
});

test("a rollback that changes an output names the apps that read it", async ({ browser }) => {
  const appId = await statehouse.appId("network.tfstate");
  const [, previous] = (await statehouse.api(`/apps/${appId}/versions`)).items;
  const operator = await statehouse.signIn(browser, "operator");
  await operator.goto(`/apps/${appId}/rollback?to=${previous.id}`);
  await expect(operator.getByText(/^shop-\w+ reads vpc_cidr$/)).toHaveCount(2);
  await operator.close();
});

test("blame and the timeline name the plan behind a write, and who approved it", async () => {
  const write = (file: string) => statehouse.store.put("site.tfstate", fixture(`estate/info/states/${file}.tfstate`));
  await write("03");
  await statehouse.sync();
  const appId = await statehouse.appId("site.tfstate");
  const body = fixture("estate/info/plans/04.plan.json");
  const { id } = await statehouse.api(`/apps/${appId}/plans?title=Edit the home page`, { body });
  const approval = { data: { revision: 1, verdict: "approve" }, headers: { origin: statehouse.url } };
  await expect(await page.request.post(`/api/v1/plans/${id}/reviews`, approval)).toBeOK();
  await write("04");
  await statehouse.sync();
  const [{ address }] = (await statehouse.api(`/plans/${id}`)).changes;
  for (const path of ["/timeline?app=site", `/apps/${appId}/resource?resource=${encodeURIComponent(address)}`]) {
    await page.goto(path);
    await expect(page.getByText("approved by reviewer@example.com").first()).toBeVisible();
    await expect(page.locator(`main a[href="/plans/${id}"]`).first()).toBeVisible();
  }
});

test("on a phone too narrow for all the tabs, the active one is in view", async () => {
  await page.setViewportSize({ width: 320, height: 800 });
  await page.goto("/estate/anomalies");
  await expect(page.locator("main nav [aria-current=page]").first()).toBeInViewport({ ratio: 0.99 });
});
