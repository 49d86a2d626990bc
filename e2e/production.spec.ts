import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ADMIN_TOKEN, fixture, installationEnv, projectRoot, storeEstate } from "./harness/installation";
import { createBucket } from "./harness/minio";
import { listAll, logOf, query } from "./harness/observers";
import { proxyStorage } from "./harness/proxy";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { type Env, hasTools, tempDir, waitFor } from "./harness/tools";

test.skip(!hasTools("minio", "postgres"), "needs MinIO and PostgreSQL");

async function succeed(args: string[], env: Env) {
  const { code, output } = await runCommand(args, { env });
  expect(code, output).toBe(0);
  return output;
}

test("two replicas write nothing to disk, and killing one mid-sync loses and duplicates nothing", async () => {
  const bucket = await createBucket();
  const proxies = [await proxyStorage(bucket.settings.endpoint!), await proxyStorage(bucket.settings.endpoint!)];
  const disk = tempDir("disk");
  const env = {
    ...(await installationEnv(bucket.env, "postgres")),
    STATEHOUSE_DATA_DIR: join(disk, "data"),
    HOME: disk,
    TMPDIR: disk,
  } as Env;
  const program = () =>
    readdirSync(join(projectRoot, "dist"), { recursive: true, encoding: "utf8" }).map(
      (file) => `${file} ${statSync(join(projectRoot, "dist", file)).mtimeMs}`,
    );
  const installed = program();
  // Both migrate the same empty database at once.
  const [doomed, survivor] = await Promise.all(
    proxies.map((proxy) => startStatehouse({ ...env, AWS_ENDPOINT_URL_S3: proxy.url })),
  );

  // The survivor waits until the other is caught with history half read.
  const downloads = [0, 0];
  let killed = false;
  for (const [index, proxy] of proxies.entries()) {
    proxy.decide = async ({ url }) => {
      if (!/\.tfstate\?.*versionId/.test(url!)) return undefined;
      downloads[index]!++;
      if (index === 0) return downloads[0]! > 4 ? "time-out" : undefined;
      await waitFor("the kill", () => killed);
    };
  }
  const keys = Array.from({ length: 24 }, (_, index) => `app-${index}.tfstate`);
  await Promise.all(
    keys.map(async (key) => {
      for (const serial of [1, 2, 3, 4])
        await bucket.storage.put(key, fixture(`estate/info/states/0${serial}.tfstate`));
    }),
  );
  await waitFor("both to be at work", () => downloads[0]! > 4 && downloads[1]! > 0);
  await doomed!.stop("SIGKILL");
  killed = true;
  // Shortens the wait for the dead replica's leases. A live one's are renewed in time all the same.
  await query(env.DATABASE_URL!, "update leases set expires_at = expires_at - interval '12 seconds'");
  await survivor!.sync();

  expect(await survivor!.api("/sync")).toMatchObject({ apps: 24, versions: 96, pending: 0 });
  const perApp = await query(
    env.DATABASE_URL!,
    `select distinct
      (select count(*)::int from versions where app_id = apps.id and status = 'indexed' and summary is not null) as versions,
      (select count(*)::int from audit_entries where app_id = apps.id and action = 'state.write') as writes,
      (select count(*)::int from instances where app_id = apps.id) as instances,
      (select count(*)::int from version_changes where app_id = apps.id) as changes
    from apps`,
  );
  expect(perApp).toMatchObject([{ versions: 4, writes: 4 }]);
  expect((await fetch(`${survivor!.url}/sign-in`)).status).toBe(200);
  expect((await fetch(`${survivor!.url}/no-such-page`)).status).toBe(404);
  await survivor!.stop();
  await succeed(["audit", "verify"], env);
  expect(readdirSync(disk)).toEqual([]);
  expect(program()).toEqual(installed);
  for (const proxy of proxies) proxy.close();
});

test.describe("one installation", () => {
  test.describe.configure({ mode: "serial" });
  let house: Statehouse;
  let bucketEnv: Env;
  let plan: { id: string };

  test.beforeAll(async () => {
    const bucket = await createBucket();
    bucketEnv = bucket.env;
    await storeEstate(bucket.storage, ["shop-prod"]);
    house = await startStatehouse({ ...bucketEnv, STATEHOUSE_LOG_LEVEL: "debug" }, { database: "embedded" });
    await house.sync();
    const body = fixture("estate/shop-prod/plans/pending-1.plan.json");
    plan = await house.api(`/apps/${await house.appId("shop-prod.tfstate")}/plans?title=Pending`, { body });
    await house.api(`/plans/${plan.id}/comments`, { body: { body: "Looks right ✓" } });
  });
  test.afterAll(() => house.stop());

  test("probes need no sign-in, and metrics need their own scope", async () => {
    for (const path of ["/api/health", "/api/ready"])
      expect((await house.fetch(path, { token: null })).status).toBe(200);
    const tokenFor = async (scope: string) =>
      (await house.api("/tokens", { body: { name: scope, scopes: [scope] } })).token;
    expect((await house.fetch("/api/metrics", { token: null })).status).toBe(401);
    expect((await house.fetch("/api/metrics", { token: await tokenFor("view") })).status).toBe(403);
    const metrics = await (await house.fetch("/api/metrics", { token: await tokenFor("metrics") })).text();
    expect(metrics).toContain('\nstatehouse_versions{status="indexed"} 5\n');
    expect(metrics).toContain('_count{method="POST",route="/api/v1/apps/[appId]/plans",status="201"} 1\n');
    for (const line of metrics.trimEnd().split("\n")) expect(line).toMatch(/^# (HELP|TYPE) |^\w+(\{.+\})? [\d.e+-]+$/);
  });

  test("the OpenAPI document describes the routes from their schemas", async () => {
    const { paths } = await house.api("/api/openapi.json", { token: null });
    expect(Object.keys(paths)).toEqual(expect.arrayContaining(["/apps", "/plans/{planId}/reviews", "/system/rebuild"]));
    expect(paths["/apps/{appId}/diff/view"]).toBeUndefined();
    expect(paths["/users"].post.requestBody.content["application/json"].schema.properties.role).toBeDefined();
  });

  test("an admin rebuilds the index from the system page, and an approved plan stays approved", async ({ browser }) => {
    const page = await house.signIn(browser, "admin");
    const verdict = { data: { revision: 1, verdict: "approve" } };
    await expect(await page.request.post(`/api/v1/plans/${plan.id}/reviews`, verdict)).toBeOK();
    await page.goto("/settings/system");
    await expect(page.getByText("Embedded (PostgreSQL")).toBeVisible();
    await expect(page.getByText(bucketEnv.STATEHOUSE_SOURCES!)).toBeVisible();
    await expectAccessible(page);
    await page.getByRole("button", { name: "Rebuild index" }).click();
    await page.getByRole("button", { name: "Rebuild", exact: true }).click();
    expect((await house.api(`/plans/${plan.id}`)).status).toBe("approved");
    await expect(page.getByText("Every version has been read again.")).toBeVisible();
    expect((await house.api(`/plans/${plan.id}`)).status).toBe("approved");
    expect((await house.api("/search?q=aws_security_group")).items.length).toBeGreaterThan(0);
    await page.context().close();
  });

  test("the log is lines of JSON that name routes, and hold no query string", async () => {
    await house.api("/search?q=private-words");
    await expect.poll(() => logOf(house).filter(({ route }) => route === "/api/v1/search").length).toBeGreaterThan(0);
    expect(house.process.output()).not.toMatch(/private-words|next\.config/);
  });

  test("records move from a running embedded database to PostgreSQL and back", async ({ browser }) => {
    const [first, second] = ["first", "second"].map((name) => join(tempDir("backup"), name)) as [string, string];
    const recordsOf = async (server: Statehouse) => ({
      plan: { ...(await server.api(`/plans/${plan.id}`)), url: undefined },
      comments: await listAll(server, `/plans/${plan.id}/comments`),
      versions: await listAll(server, `/apps/${await server.appId("shop-prod.tfstate")}/versions`),
      audit: (await listAll(server, "/audit")).reverse().slice(0, logged),
    });
    const logged = (await listAll(house, "/audit")).length;
    const records = await recordsOf(house);
    const said = await succeed(["backup", first], { ...house.env, STATEHOUSE_URL: house.url });
    const secretFile = join(house.env.STATEHOUSE_DATA_DIR!, "secret");
    expect(said).toContain(secretFile);
    expect(await runCommand(["backup", first], { env: house.env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("exists"),
    });

    const postgres = await installationEnv(bucketEnv, "postgres");
    expect((await runCommand(["restore", first], { env: postgres })).stderr).toContain("Set STATEHOUSE_SECRET");
    const STATEHOUSE_SECRET = readFileSync(secretFile, "utf8");
    await succeed(["restore", first], { ...postgres, STATEHOUSE_SECRET });
    await succeed(["backup", second], { ...postgres, STATEHOUSE_SECRET });
    const embedded = await installationEnv(bucketEnv, "embedded");
    await succeed(["restore", second], { ...embedded, STATEHOUSE_SECRET });
    expect(existsSync(join(embedded.STATEHOUSE_DATA_DIR!, "secret"))).toBe(true);

    await succeed(["audit", "verify"], embedded);
    const back = await startStatehouse(embedded);
    await back.sync();
    expect(await recordsOf(back)).toEqual(records);
    const actions = (await listAll(back, "/audit")).slice(0, -logged).map(({ action }) => action);
    expect(actions).toEqual(["system.restore", "system.backup", "system.restore", "system.backup"]);
    await (await back.signIn(browser, "admin")).context().close();
    await back.stop();
  });

  test("SIGTERM lets a request in flight finish, then ends with status 0", async () => {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, expect: "100-continue" };
    const upload = request(`${house.url}/api/v1/plans/${plan.id}/comments`, { method: "POST", headers });
    upload.flushHeaders();
    await once(upload, "continue");
    house.process.child.kill("SIGTERM");
    await house.process.waitForOutput('"stopping"');
    const [response] = await once(upload.end('{"body": "Just in time"}'), "response");
    expect(response.resume().statusCode).toBe(201);
    expect((await house.process.finished).code).toBe(0);
    expect(logOf(house).at(-1)).toMatchObject({ msg: "stopped" });
  });
});
