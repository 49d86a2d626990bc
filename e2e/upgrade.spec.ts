/** What each release stored opens, whole, in this one. `scripts/release-sample.mjs` writes the samples. */
import { createHmac } from "node:crypto";
import { expect, type Page, test } from "@playwright/test";
import pg from "pg";
import { everythingStored } from "@/lib/state/masking/testing";
import { listAll } from "./harness/observers";
import { startReceiver } from "./harness/receiver";
import { installAsLeft, installFromBackup } from "./harness/releases/install";
import { answersOf, readSample, releases, type Sample } from "./harness/releases/sample";
import { callBackend, lockInfo, startApply } from "./harness/releases/team";
import { type Statehouse, startStatehouse } from "./harness/statehouse";
import { hasTools } from "./harness/tools";

test.describe.configure({ mode: "parallel" });

/** A planted secret is masked by the upgrade, so text that held one reads otherwise. */
function apartFromPlanted<T>(recorded: T, { planted, answers }: Sample): T {
  const holdsOne = (part: unknown) => planted.some(({ value }) => JSON.stringify(part).includes(value));
  // The release called a text changed if it had masked a secret in it on one side only, though the text was the same.
  const allAnswers = JSON.stringify(answers);
  const wasInvented = ({ before, after }) =>
    before === after &&
    typeof before === "string" &&
    /.\(sensitive\)/s.test(before) &&
    planted.some(({ value }) => allAnswers.includes(JSON.stringify(before.replace("(sensitive)", value))));
  const loosened = (key: string, part: unknown): unknown => {
    if (typeof part !== "object" || part === null) return holdsOne(part) ? expect.any(String) : part;
    if (!Array.isArray(part))
      return Object.fromEntries(Object.entries(part).map(([name, child]) => [name, loosened(name, child)]));
    const kept = key === "attributes" ? part.filter((row) => !wasInvented(row)) : part;
    return kept.map((item) => loosened("", item));
  };
  return loosened("", recorded) as T;
}

function expectNonePlanted(text: string, { planted }: Sample) {
  expect(planted.filter(({ value }) => text.includes(value)).map(({ what }) => what)).toEqual([]);
}

/** Audit entries cannot be rewritten, so those of the release are masked only as they are shown. */
async function expectScrubbedDatabase(url: string, sample: Sample) {
  const pool = new pg.Pool({ connectionString: url });
  expectNonePlanted(await everythingStored({ pool }, ["audit_entries"]).finally(() => pool.end()), sample);
}

/** A poll's stamp follows the log, which each start and full sync adds to. */
function withoutStamps(answers: object) {
  return Object.entries(answers).map(([path, answer]) => [path, { ...answer, stamp: undefined }]);
}

async function syncFully(house: Statehouse) {
  await house.api("/sync", { body: { full: true } });
  await house.sync();
}

/** An answer may gain fields. It may not lose or change one, and a list keeps its length. */
async function expectRecordedAnswers(house: Statehouse, sample: Sample) {
  const answers = await answersOf(house, Object.keys(sample.answers));
  for (const [path, recorded] of Object.entries(apartFromPlanted(sample.answers, sample)))
    expect(answers[path], path).toMatchObject(recorded as Record<string, unknown>);
  for (const secret of sample.masked) expect(JSON.stringify(answers)).not.toContain(secret);
  expectNonePlanted(JSON.stringify(answers), sample);
  return answers;
}

async function expectRecordedAudit(house: Statehouse, sample: Sample) {
  const { entries } = sample.audit;
  const log = await listAll(house, "/audit");
  expect(log.slice(-entries.length)).toMatchObject(apartFromPlanted(entries, sample));
  const addedAboutApps = log.slice(0, -entries.length).filter(({ app }) => app !== null);
  expect(addedAboutApps).toEqual([]);
  await expectSoundChain(house, sample);
}

async function expectSoundChain(house: Statehouse, { audit }: Sample) {
  const verdict = await house.api("/audit/verify", { body: { head: audit.head } });
  expect(verdict).toMatchObject({ ok: true, problem: null });
  return verdict;
}

async function expectLinksToOpen(house: Statehouse, { links, admin }: Sample) {
  const signIn = await house.fetch("/api/auth/sign-in/email", { token: null, body: admin });
  expect(signIn.status).toBe(200);
  const cookie = signIn.headers.getSetCookie()[0]!.split(";")[0]!;
  const statusOf = async (link: string) => {
    const response = await fetch(house.url + link, { headers: { cookie }, redirect: "manual" });
    await response.text();
    return response.status;
  };
  for (const link of links) expect(await statusOf(link), link).toBe(200);
  for (const link of ["/apps/absent", "/plans/absent"]) expect(await statusOf(link), link).toBe(404);
}

async function expectOwnMarks(house: Statehouse, { reviewer, pinned, viewed }: Sample, page: Page) {
  const [name = "", value = ""] = reviewer.cookie.split("=");
  await page.context().addCookies([{ name, value, url: house.url }]);
  await page.goto(house.url);
  await expect(page.getByRole("rowgroup").filter({ hasText: "Pinned" })).toContainText(pinned);
  await page.goto(`${house.url}/plans/${viewed.planId}`);
  await expect(page.getByText(`${viewed.count} viewed`).first()).toBeVisible();
  await page.close();
}

async function expectRawFiles(house: Statehouse, { token, revealed, refusedWrite }: Sample) {
  const { version, address, path, value } = revealed;
  const body = { address, path, reason: "To check the upgrade" };
  expect(await house.api(`${version}/reveal`, { token, body })).toMatchObject({ value });
  const refused = await house.fetch(`/refused-writes/${refusedWrite.id}/download`);
  expect(await refused.text()).toBe(refusedWrite.body);
}

async function expectSignedDelivery(house: Statehouse, { webhook }: Sample) {
  const receiver = await startReceiver();
  await house.api(`/webhooks/${webhook.id}`, { method: "PATCH", body: { url: receiver.url } });
  await house.api(`/webhooks/${webhook.id}/test`, { method: "POST" });
  receiver.close();
  const { headers, body } = receiver.requests[0]!;
  const signature = createHmac("sha256", webhook.secret).update(`${headers["x-statehouse-timestamp"]}.${body}`);
  expect(headers["x-statehouse-signature"]).toBe(`sha256=${signature.digest("hex")}`);
}

async function expectStandingApproval(house: Statehouse, { token, approvedPlan, reviewer }: Sample) {
  const { id, json, stamp } = approvedPlan;
  const approvers = [reviewer.email];
  const clearance = await house.api(`/applies/clearance?sha256=${stamp.sha256}`, { token });
  expect(clearance).toMatchObject({ id, revision: 1, status: "approved", approvers });
  const plan = await house.api(`/plans/${id}`);
  expect(plan.authors).toMatchObject([{ name: plan.author.includes("@") ? plan.author : null }]);
  const again = await house.api(`/plans/${id}/revisions?${new URLSearchParams(stamp)}`, { token, body: json });
  expect(again).toMatchObject({ revision: 2, status: "approved" });
  const apply = await startApply(house, token, approvedPlan);
  expect(apply.approvers).toEqual(approvers);
  await house.api(`/applies/${apply.id}/finish`, { token, body: { exitCode: 1 } });
}

/** The same content under a higher serial differs only if ids or hashes are now made otherwise. */
async function expectEmptyRewrite(house: Statehouse, token: string, name: string) {
  const state = await (await callBackend(house, token, name)).json();
  const body = { ...state, serial: state.serial + 1 };
  expect((await callBackend(house, token, name, { body })).status).toBe(200);
  await house.sync();
  const app = `/apps/${await house.appId(`${name}.tfstate`)}`;
  const [head, before] = await listAll(house, `${app}/versions`);
  expect([head.serial, before.serial]).toEqual([body.serial, state.serial]);
  expect(await house.api(`${app}/diff?from=${before.id}&to=${head.id}`)).toMatchObject({ changes: [], outputs: [] });
}

async function expectHeldLock(house: Statehouse, { token, lock }: Sample) {
  const statusOf = async (method: string, id: string) =>
    (await callBackend(house, token, lock.name, { method, body: lockInfo(id) })).status;
  expect([await statusOf("LOCK", "another"), await statusOf("UNLOCK", lock.id)]).toEqual([423, 200]);
  expect(await listAll(house, "/locks")).toEqual([]);
}

const routes = { "its database as it was left": installAsLeft, "its backup": installFromBackup };

for (const release of releases()) {
  for (const database of ["embedded", "postgres"] as const) {
    for (const [route, install] of Object.entries(routes)) {
      // A restore runs the same code on both, and is slow on this one.
      if (database === "embedded" && install === installFromBackup && process.env.TEST_EMBEDDED !== "all") continue;
      test(`release ${release} opens from ${route}, on the ${database} database`, async ({ page }) => {
        test.skip(database === "postgres" && !hasTools("postgres"));
        const sample = readSample(release);
        const env = await install(release, database);
        let house = await startStatehouse(env);
        try {
          const first = await test.step("a sync leaves all as the release answered it", async () => {
            await syncFully(house);
            await expectRecordedAudit(house, sample);
            if (env.DATABASE_URL) await expectScrubbedDatabase(env.DATABASE_URL, sample);
            return expectRecordedAnswers(house, sample);
          });
          await test.step("a second start changes nothing", async () => {
            await house.stop();
            house = await startStatehouse(env);
            await syncFully(house);
            await expectRecordedAudit(house, sample);
            expect(withoutStamps(await answersOf(house, Object.keys(first)))).toEqual(withoutStamps(first));
          });
          const before = await expectSoundChain(house, sample);
          await test.step("the password works, and every link opens", () => expectLinksToOpen(house, sample));
          await test.step("the session finds its pin and viewed mark", () => expectOwnMarks(house, sample, page));
          await test.step("the token reveals a secret, and the refused write is whole", () =>
            expectRawFiles(house, sample));
          await test.step("the webhook's secret signs", () => expectSignedDelivery(house, sample));
          await test.step("the lock holds until its owner releases it", () => expectHeldLock(house, sample));
          await test.step("the approval counts, also for the same plan again", () =>
            expectStandingApproval(house, sample));
          await test.step("writing a state again changes nothing in it", () =>
            expectEmptyRewrite(house, sample.token, sample.approvedPlan.name));
          await test.step("the audit chain takes new entries", async () => {
            expect((await expectSoundChain(house, sample)).entries).toBeGreaterThan(before.entries);
          });
        } finally {
          await house.stop();
        }
      });
    }
  }
}
