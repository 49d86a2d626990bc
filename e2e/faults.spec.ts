import { createHash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import { backendHeaders, stateOf, storedTexts } from "@/lib/writes/backend/testing";
import { ADMIN_TOKEN, fixture, installationEnv, PASSWORD, storeEstate } from "./harness/installation";
import { createBucket } from "./harness/minio";
import { listAll, logOf, query } from "./harness/observers";
import { proxyDatabase, proxyStorage, seededRandom } from "./harness/proxy";
import { runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { freePort, hasTools, tempDir, waitFor } from "./harness/tools";

test.skip(!hasTools("minio", "postgres"), "needs MinIO and PostgreSQL");
test.describe.configure({ mode: "parallel" });

const PLAN = fixture("estate/shop-prod/plans/pending-1.plan.json");
const KILLS = Number(process.env.TEST_KILLS ?? 3);

async function submitPlan(house: Statehouse, more = "") {
  await house.sync();
  const appId = await house.appId("shop-prod.tfstate");
  const { id } = await house.api(`/apps/${appId}/plans?title=Pending${more}`, { body: PLAN });
  return { appId, plan: `/plans/${id}` };
}

function numbers(notes: { body: string }[]) {
  return notes.map(({ body }) => Number(body.slice("note ".length)));
}

function writeState(house: Statehouse, serial: number) {
  const body = stateOf(serial);
  return house.fetch("/api/backend/busy", { token: null, headers: backendHeaders(ADMIN_TOKEN, body), body });
}

async function errorOf(answer: Promise<Response>) {
  const response = await answer;
  return { status: response.status, ...(await response.json()).error };
}

test("while the bucket is down, pages and approvals work, and the gate and rollback refuse", async ({ browser }) => {
  const bucket = await createBucket();
  await storeEstate(bucket.storage, ["shop-prod"]);
  const proxy = await proxyStorage(bucket.settings.endpoint!);
  const house = await startStatehouse({ ...bucket.env, AWS_ENDPOINT_URL_S3: proxy.url });
  const sha256 = createHash("sha256").update("a plan file").digest("hex");
  const { appId, plan } = await submitPlan(house, `&sha256=${sha256}`);
  const [head, before] = await listAll(house, `/apps/${appId}/versions`);
  const page = await house.signIn(browser, "reviewer");

  proxy.decide = () => "reset";
  await page.goto(`/apps/${appId}`);
  const banner = page.getByRole("alert").filter({ hasText: `Cannot read s3://${bucket.name}` });
  await expect(banner).toContainText(/last checked (just now|\d+ minutes? ago)/);
  await expect(page.getByText("aws_security_group").first()).toBeVisible();
  expect((await house.api(`/apps/${appId}/diff?from=${before.id}&to=${head.id}`)).changes).not.toEqual([]);
  expect((await house.fetch("/api/ready")).status).toBe(200);
  await expect(
    await page.request.post(`/api/v1${plan}/reviews`, { data: { revision: 1, verdict: "approve" } }),
  ).toBeOK();

  const target = `backend=s3&bucket=${bucket.name}&key=shop-prod.tfstate`;
  const apply = () =>
    house.fetch(`${plan}/apply?${target}&sha256=${sha256}&serial=${head.serial}&lineage=${head.lineage}`, {
      body: PLAN,
    });
  const rollback = { to: before.id, expectedHead: head.id, reason: "While the bucket is down" };
  const refusal = { status: 503, code: "storage-unavailable" };
  const refusals = () =>
    Promise.all([apply(), house.fetch(`/apps/${appId}/rollback`, { body: rollback })].map(errorOf));
  expect(await refusals()).toMatchObject([
    { ...refusal, message: expect.stringContaining("Nothing was applied") },
    refusal,
  ]);

  proxy.decide = () => "time-out";
  const silence = { ...refusal, message: expect.stringContaining("has not answered") };
  expect(await refusals()).toMatchObject([silence, silence]);
  await expect(banner).toContainText("has not answered");

  proxy.decide = () => undefined;
  await expect(banner).toBeHidden({ timeout: 60_000 });
  // The refusal did not spend the approval.
  expect((await apply()).status).toBe(201);
  await page.context().close();
  await house.stop();
  proxy.close();
});

test("when PostgreSQL goes away, requests say so, and all recovers once it is back", async ({ browser }) => {
  const env = await installationEnv({}, "postgres");
  const proxy = await proxyDatabase(env.DATABASE_URL!);
  const house = await startStatehouse({ ...env, DATABASE_URL: proxy.url });
  await storeEstate(house.store, ["shop-prod"]);
  const { appId, plan } = await submitPlan(house);
  const page = await house.signIn(browser, "viewer");
  const comment = () => house.fetch(`${plan}/comments`, { body: { body: "private-words" } });

  // Connections drop in the middle of transactions, more of them than the pool holds.
  for (let restart = 0; restart < 3; restart++) {
    proxy.restore();
    const writing = Array.from({ length: 30 }, comment);
    await Promise.race(writing);
    proxy.cut();
    for (const { status } of await Promise.all(writing)) expect([201, 503]).toContain(status);
  }
  expect(await errorOf(comment())).toMatchObject({ status: 503, code: "database-unavailable" });
  expect((await house.fetch("/api/ready")).status).toBe(503);
  expect((await house.fetch("/api/health")).status).toBe(200);
  const failed = await page.request.get(`/apps/${appId}?filter=private-words`, { maxRedirects: 0 });
  expect(failed.status()).toBeGreaterThanOrEqual(500);
  await page.goto(`/apps/${appId}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("The database is not answering");

  await house.store.put("later.tfstate", fixture("estate/info/states/01.tfstate"));
  proxy.restore();
  expect((await house.fetch("/api/ready")).status).toBe(200);
  expect((await comment()).status).toBe(201);
  await expect(await page.request.get(`/apps/${appId}`)).toBeOK();
  await waitFor("sync to go on", async () => (await house.api("/sync")).versions === 6);
  expect(logOf(house)).toContainEqual(expect.objectContaining({ level: "error", route: "/apps/[appId]" }));
  expect(house.process.output()).not.toContain("private-words");
  await page.context().close();
  await house.stop();
  proxy.close();
});

test("on a full disk, a write fails with its cause, and all recovers once there is room", async () => {
  const FULL_DISK_FLAG = join(tempDir("flag"), "full");
  const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, "harness/full-disk.cjs"))}`;
  const house = await startStatehouse({ FULL_DISK_FLAG, NODE_OPTIONS }, { database: "embedded" });
  await storeEstate(house.store, ["shop-prod"]);
  const { plan } = await submitPlan(house);
  const comment = (body: string) => house.fetch(`${plan}/comments`, { body: { body } });
  expect((await comment("before")).status).toBe(201);
  expect((await writeState(house, 1)).status).toBe(200);

  writeFileSync(FULL_DISK_FLAG, "");
  for (const attempt of ["during", "still"]) {
    expect(await errorOf(comment(attempt))).toMatchObject({ status: 503, code: "disk-full" });
  }
  expect(await errorOf(writeState(house, 2))).toMatchObject({ status: 503, code: "disk-full" });
  expect((await house.fetch("/api/health")).status).toBe(200);

  rmSync(FULL_DISK_FLAG);
  await waitFor("the database to answer", async () => (await house.fetch("/api/ready")).ok);
  expect((await comment("after")).status).toBe(201);
  expect((await listAll(house, `${plan}/comments`)).map(({ body }) => body)).toEqual(["before", "after"]);
  expect((await writeState(house, 2)).status).toBe(200);
  expect(await storedTexts(house.store, "busy.tfstate")).toEqual([stateOf(1), stateOf(2)]);
  await house.stop();
  expect((await runCommand(["audit", "verify"], { env: house.env })).code).toBe(0);
});

for (const database of ["embedded", "postgres"] as const) {
  test(`${KILLS} kills under writes lose nothing that was acknowledged (${database})`, async () => {
    test.setTimeout(900_000);
    const bucket = database === "postgres" ? await createBucket() : undefined;
    const given = bucket && { ...bucket.env, STATEHOUSE_WRITABLE: bucket.settings.id };
    let house = await startStatehouse({ ...given, PORT: String(await freePort()) }, { database });
    await storeEstate(bucket?.storage ?? house.store, ["shop-prod"]);
    const { plan } = await submitPlan(house);
    const reviewer = { email: "reviewer@example.com", password: PASSWORD };
    await house.api("/users", { body: { ...reviewer, name: "reviewer", role: "reviewer" } });
    const session = await house.fetch("/api/auth/sign-in/email", { body: reviewer, token: null });
    const cookie = session.headers.getSetCookie().map((line) => line.split(";")[0]);
    const asReviewer = { token: null, headers: { cookie: cookie.join("; ") } };

    const writers = {
      comments: (n: number) => house.fetch(`${plan}/comments`, { body: { body: `note ${n}` } }),
      verdicts: (n: number) =>
        house.fetch(`${plan}/reviews`, { ...asReviewer, body: { revision: 1, verdict: "approve", body: `note ${n}` } }),
      states: (serial: number) => writeState(house, serial),
    };
    const acknowledged = { comments: [] as number[], verdicts: [] as number[], states: [] as number[] };
    const kinds = Object.keys(writers) as (keyof typeof writers)[];
    const random = seededRandom(19_700_101);
    const sentAt = [0];

    async function writeUntilKilled(kind: keyof typeof writers) {
      for (;;) {
        const n = sentAt.push(Date.now()) - 1;
        const response = await writers[kind](n).catch(() => undefined);
        if (!response) return;
        expect(response.ok, `${kind}: ${await response.text().catch(() => "")}`).toBe(true);
        acknowledged[kind].push(n);
      }
    }

    for (let kill = 0; kill < KILLS; kill++) {
      const start = sentAt.length - 1;
      const writing = Promise.all(kinds.map(writeUntilKilled));
      const underWay = () => kinds.every((kind) => (acknowledged[kind].at(-1) ?? 0) > start);
      await Promise.race([writing, waitFor("a write of each kind", underWay)]);
      await sleep(random() * 200);
      await house.stop("SIGKILL");
      await writing;
      // Skips the wait for the dead process's leases to expire.
      if (house.env.DATABASE_URL) await query(house.env.DATABASE_URL, "delete from leases");
      house = await startStatehouse(house.env);
      // A reviewer's next verdict hides this one, so it is looked for now.
      const [verdict] = await listAll(house, `${plan}/reviews`);
      expect(Date.parse(verdict.at)).toBeGreaterThanOrEqual(sentAt[acknowledged.verdicts.at(-1)!]!);
    }

    await house.sync();
    const busy = await house.appId("busy.tfstate");
    const kept = {
      comments: numbers(await listAll(house, `${plan}/comments`)),
      states: (await listAll(house, `/apps/${busy}/versions`)).map(({ serial }) => serial),
    };
    for (const kind of ["comments", "states"] as const) {
      expect(kept[kind], kind).toEqual(expect.arrayContaining(acknowledged[kind]));
      expect(new Set(kept[kind]).size, kind).toBe(kept[kind].length);
    }
    const audit = await listAll(house, "/audit");
    const entries = (wanted: string) => audit.filter(({ action }) => action === wanted).length;
    expect(entries("plan.comment")).toBe(kept.comments.length);
    expect(entries("plan.approve")).toBeGreaterThanOrEqual(acknowledged.verdicts.length);
    expect(audit.filter(({ action, appId }) => action === "state.write" && appId === busy)).toHaveLength(
      kept.states.length,
    );
    await house.stop();
    expect(await runCommand(["audit", "verify"], { env: house.env })).toMatchObject({ code: 0 });
  });
}
