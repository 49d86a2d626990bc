import { readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@playwright/test";
import pg from "pg";
import { sections } from "@/lib/core/diff-view/model";
import { partsOf, readPart } from "@/lib/platform/diffs/parts";
import { furnishApp } from "./harness/furnish";
import { fixture, PASSWORD, projectRoot } from "./harness/installation";
import { type Receiver, startReceiver } from "./harness/receiver";
import {
  addressOf,
  type Credentials,
  isPage,
  placeholdersOf,
  routes,
  type Subjects,
  signInByFetch,
} from "./harness/routes";
import { type Statehouse, startStatehouse } from "./harness/statehouse";
import { hasTools, runProcess, toolPath, waitFor } from "./harness/tools";

const secretsByFile: Record<string, string[]> = JSON.parse(fixture("secrets.json").toString());
const secrets = [...new Set(Object.values(secretsByFile).flat())];
const filesIn = (folder: string, ending = "") =>
  readdirSync(join(projectRoot, "fixtures", folder))
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => `${folder}/${name}`);

const samples = [
  ...filesIn("estate").map((app) => ({
    key: `${app.slice("estate/".length)}.tfstate`,
    states: filesIn(`${app}/states`),
    plans: filesIn(`${app}/plans`, ".json"),
  })),
  ...filesIn("plans").map((folder) => ({
    key: `${folder}.tfstate`,
    states: filesIn(folder, ".tfstate").reverse(),
    plans: [`${folder}/plan.json`],
  })),
  ...[...filesIn("states", ".tfstate"), ...filesIn("states", ".json")].map((file) => ({
    key: file.replace(/json$/, "tfstate"),
    states: [file],
    plans: [],
  })),
];

/** Raw state is what the other two are for. */
const views = routes.filter(
  ({ method, need }) => method === "GET" && !["nothing", "backend", "raw-file"].includes(need),
);

/** These show no attribute, so one app is enough for each. */
const WITHOUT_VALUES =
  /\/(audit|graph|plans|versions|outline|reviews|revisions|comments|people|profile|review-requests|explanation)$|\]\/history$|applies/;

const ENTITIES: Subjects = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

/** Undoes the escapes of JSON within JSON, HTML, addresses and CSV. Secrets go through it too. */
function plain(text: string): string {
  const character = (_: string, hex: string) => String.fromCharCode(Number.parseInt(hex, 16));
  return text
    .replace(/\\u([\da-f]{4})/gi, character)
    .replace(/&(amp|lt|gt|quot|#x27);/g, (_, name) => ENTITIES[name]!)
    .replace(/%([\da-f]{2})/gi, character)
    .replace(/[\\"]/g, "");
}

/** A diff cuts a value into words, so the start that the made-up secrets share counts as one too. */
const needles = ["CANARY", ...secrets.map(plain)];

function secretsIn(text: string): string[] {
  const decoded = plain(text);
  return needles.filter((needle) => decoded.includes(needle));
}

const isMasked = (item: object) => JSON.stringify(item).includes("sensitive");

let statehouse: Statehouse;
let receiver: Receiver;
/** An admin who has signed in, since some answers are for people only. */
let reader: Credentials;

/** With its binary columns as text, and its plans unpacked, since either would hide a secret from a search. */
async function dump(): Promise<string> {
  const command = join(dirname(realpathSync(toolPath("postgres"))), "pg_dump");
  const connectionString = statehouse.env.DATABASE_URL!;
  const { stdout } = await runProcess(command, [connectionString]);
  const pool = new pg.Pool({ connectionString });
  const { rows } = await pool
    .query(`select plan, diff from plan_revisions
    union all select plan, outside_diff || unapplied_diff from drift_checks where plan is not null`)
    .finally(() => pool.end());
  const binary = stdout.replace(/\\x([\da-f]+)/g, (_, hex) => Buffer.from(hex, "hex").toString());
  return binary + JSON.stringify(rows.map(({ plan, diff }) => [plan, diff].flatMap(partsOf).map(readPart)));
}

async function read(address: string, headers: Subjects = {}): Promise<{ status: number; text: string }> {
  const response = await fetch(statehouse.url + address, { headers: { ...reader, ...headers } });
  return { status: response.status, text: await response.text() };
}

test.skip(!hasTools("postgres"), "It needs PostgreSQL.");

test.beforeAll(async () => {
  const env = {
    STATEHOUSE_PASSPHRASE: "CANARY-passphrase-1",
    STATEHOUSE_LOG_LEVEL: "debug",
    STATEHOUSE_POLL_SECONDS: "60",
  };
  [statehouse, receiver] = await Promise.all([startStatehouse(env, { database: "postgres" }), startReceiver()]);
  const email = "reader@example.com";
  await statehouse.api("/users", { body: { email, name: "Reader", password: PASSWORD, role: "admin" } });
  reader = await signInByFetch(statehouse.url, email);
});
test.afterAll(async () => {
  receiver.close();
  await statehouse.stop();
});

test("markup and formulas in keys, addresses, titles and comments stay text", async ({ browser }) => {
  const name = "=1+1 <img src=x onerror=alert(1)>";
  const subjects = await furnishApp(statehouse, name);
  await statehouse.api(`/plans/${subjects.planId}/comments`, {
    body: { body: "</script><img src=x> [a](javascript:alert(1))" },
  });
  const { token } = await statehouse.api("/tokens", { body: { name, scopes: ["view"] } });
  await statehouse.fetch("/users", { token });

  for (const route of views.filter(isPage)) {
    const { status, text } = await read(addressOf(route, subjects));
    expect.soft([status, /<img src=.?x|href="javascript:/.exec(text)?.[0]], route.path).toEqual([200, undefined]);
  }
  for (const path of ["/audit/export", "/audit/report/export", "/estate/inventory/uses?format=csv"]) {
    const cells = (await read(`/api/v1${path}`)).text.match(/"(?:[^"]|"")*"|[^,\r\n]+/g)!;
    expect.soft(cells, path).toContain(`"'${subjects.key}"`);
    expect
      .soft(
        cells.filter((cell) => /^"?\s*[=+@-]/.test(cell)),
        path,
      )
      .toEqual([]);
  }

  const page = await statehouse.signIn(browser, "admin");
  for (const path of [`/apps/${subjects.appId}`, `/apps/${subjects.appId}/graph`, `/plans/${subjects.planId}`]) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText(name);
    await expect(page.locator('img[src="x"], a[href^="javascript:"]')).toHaveCount(0);
  }
  await page.context().close();
});

test("no secret of the fixtures is in a page, answer, search, notification, log or dump, nor a digest in an answer", async () => {
  test.slow();
  const { api } = statehouse;
  await api("/webhooks", { body: { url: receiver.url } });
  for (const { key, states } of samples) for (const file of states) await statehouse.store.put(key, fixture(file));
  await statehouse.sync();
  const apps = [];
  const setIds = new Set<string>();
  for (const { key, states, plans } of samples) {
    const appId = await statehouse.appId(key);
    const planIds: string[] = [];
    for (const [index, file] of plans.entries()) {
      const { id, changeSet } = await api(`/apps/${appId}/plans?ref=pull/${index + 1}`, { body: fixture(file) });
      planIds.push(id);
      setIds.add(changeSet.id);
    }
    if (plans.length > 0) await api(`/apps/${appId}/drift`, { body: fixture(plans.at(-1)!) });
    apps.push({ appId, planIds, holdsSecrets: [...states, ...plans].some((file) => secretsByFile[file]?.length) });
  }
  await statehouse.sync();
  await waitFor("search to catch up", async () => (await api("/search?q=aws")).complete);

  const stored = await dump();
  const digests = new Set([...stored.matchAll(/(?:digest\\*": ?\\*"|⟦[\w-]+\.)([\w-]{16})/g)].map((match) => match[1]));
  expect(digests.size).toBeGreaterThan(secrets.length / 2);
  expect(secretsIn(JSON.stringify(fixture("plans/sensitive-provider-attribute/after.tfstate").toString()))).toEqual(
    expect.arrayContaining(secretsByFile["plans/sensitive-provider-attribute/after.tfstate"]!.map(plain)),
  );

  const faults: string[] = [];
  const answered = new Set<string>();
  const visited = new Set<string>();
  async function inspect(address: string, headers?: Subjects): Promise<number> {
    const { status, text } = await read(address, headers);
    const shownDigests = text.match(/[\w-]{16,}/g)?.filter((word) => digests.has(word)) ?? [];
    const found = [...secretsIn(text), ...shownDigests, ...(status >= 500 ? [status] : [])];
    if (found.length > 0) faults.push(`${address}: ${found}`);
    return status;
  }
  /** Each view that these subjects complete, once. */
  async function visit(subjects: Subjects, { pages = true } = {}): Promise<void> {
    const complete = views.filter((route) => placeholdersOf(route).every((name) => subjects[name]));
    await Promise.all(
      complete.map(async (route) => {
        const address = addressOf(route, subjects);
        const needless = answered.has(route.path) && (WITHOUT_VALUES.test(route.path) || (isPage(route) && !pages));
        if (visited.has(address) || needless) return;
        visited.add(address);
        if ((await inspect(address)) === 200) answered.add(route.path);
        if (isPage(route)) await inspect(address, { RSC: "1" });
      }),
    );
  }
  /** What the screen asks for as its reader unfolds a diff. */
  async function unfold(view: string, changes: { address: string }[]): Promise<void> {
    const ofPlans = ["variables", "findings", "checks", ...sections.map((list) => `entries&list=${list}`)];
    const asks = view.startsWith("/plans") ? ofPlans.map((ask) => `ask=${ask}`) : [];
    for (const { address } of changes.filter(isMasked))
      asks.push(
        ...["object", "unchanged", "rows&end=1000"].map((ask) => `ask=${ask}&resource=${encodeURIComponent(address)}`),
      );
    await Promise.all(asks.map((ask) => inspect(`/api/v1${view}&${ask}`)));
  }

  await visit({ actorId: "admin-token" });
  const otherAppId = await statehouse.appId("shop-dev.tfstate");
  for (const { appId, planIds, holdsSecrets } of apps) {
    // The rest can hold only another app's secret, which the dump would show.
    if (!holdsSecrets) continue;
    const versions: { id: string }[] = (await api(`/apps/${appId}/versions`)).items;
    await visit({ appId, otherAppId, oldVersionId: versions[1]?.id ?? "" });
    for (const [index, { id }] of versions.entries()) {
      await visit({ appId, versionId: id, changeId: id });
      const diff = await read(`/api/v1/apps/${appId}/diff?to=${id}`);
      if (secretsIn(diff.text).length > 0) faults.push(`the diff to ${id}`);
      if (index === 0 && versions.length > 1)
        await unfold(`/apps/${appId}/diff/view?to=${id}`, JSON.parse(diff.text).changes);
    }
    const resources = JSON.parse((await read(`/api/v1/apps/${appId}/versions/head/resources`)).text).items ?? [];
    const masked: { address: string }[] = resources.filter(isMasked);
    const pair = { versionId: versions[0]?.id ?? "", oldVersionId: versions[1]?.id ?? "" };
    for (const [index, { address }] of masked.entries())
      await visit({ appId, ...pair, address, ...(index > 2 && { oldVersionId: "" }) }, { pages: index === 0 });
    for (const planId of planIds) {
      const last = planId === planIds.at(-1);
      await visit({ planId }, { pages: last });
      if (last) await unfold(`/plans/${planId}/view?revision=1`, (await api(`/plans/${planId}`)).changes);
    }
  }
  for (const changeSetId of setIds) await visit({ changeSetId });
  await api("/api/backend/shop-prod", { method: "LOCK", body: { ID: "held" } });
  await statehouse.fetch("/api/backend/shop-prod?ID=another", { body: fixture("estate/shop-prod/states/03.tfstate") });
  await visit({ writeId: (await api("/refused-writes")).items[0].id });
  expect.soft(faults).toEqual([]);
  const needingOtherSubjects = /rollbackId|userId|webhookId|clearance|\.rest/;
  expect
    .soft(views.map(({ path }) => path).filter((path) => !answered.has(path) && !needingOtherSubjects.test(path)))
    .toEqual([]);

  expect((await api("/search?q=aws_vpc&history=true")).items).not.toEqual([]);
  for (const secret of ["CANARY", ...secrets]) {
    const { text } = await read(`/api/v1/search?${new URLSearchParams({ q: secret, history: "true" })}`);
    expect.soft(JSON.parse(text).items ?? [], secret).toEqual([]);
  }
  expect(receiver.requests).not.toEqual([]);
  expect.soft(secretsIn(JSON.stringify(receiver.requests)), "notifications").toEqual([]);
  expect.soft(secretsIn(statehouse.process.output()), "the log").toEqual([]);
  expect.soft(secretsIn(await dump()), "the dump").toEqual([]);
});
