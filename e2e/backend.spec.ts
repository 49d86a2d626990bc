import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import { httpBlock } from "@/lib/writes/backend/blocks";
import { backendHeaders, lockOf, stateOf, storedTexts } from "@/lib/writes/backend/testing";
import type { Report } from "@/lib/writes/import/directory";
import type { ImportResult } from "@/lib/writes/import/model";
import { ADMIN_TOKEN, installationEnv, testDatabase } from "./harness/installation";
import { type Bucket, createBucket } from "./harness/minio";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { createProject, type Project, type Tool } from "./harness/terraform";
import { tempDir } from "./harness/tools";

let bucket: Bucket;
let statehouse: Statehouse;
let token: string;

test.beforeAll(async () => {
  bucket = await createBucket();
  const source = `s3://${bucket.name}/team`;
  statehouse = await startStatehouse({
    ...bucket.env,
    STATEHOUSE_SOURCES: source,
    STATEHOUSE_WRITABLE: source,
    // So that whatever shows was put there by the write itself.
    STATEHOUSE_POLL_SECONDS: "3600",
  });
  ({ token } = await statehouse.api("/tokens", { body: { name: "ci", scopes: ["state:read", "state:write"] } }));
});

test.afterAll(() => statehouse.stop());

const thing = (input: string) => `resource "terraform_data" "thing" {\n  input = "${input}"\n}\n`;

function send(method: string, target: string, body?: string, password = token) {
  const headers = backendHeaders(password, body);
  return fetch(`${statehouse.url}/api/backend/${target}`, { method, body, headers, redirect: "manual" });
}

async function status(...args: Parameters<typeof send>) {
  const response = await send(...args);
  await response.arrayBuffer();
  return response.status;
}

async function projectOn(tool: Tool, name: string, password = token) {
  const project = await createProject({ tool, env: { TF_HTTP_PASSWORD: password } });
  project.write(httpBlock(statehouse.url, name), "backend.tf");
  project.write(thing("one"));
  return project;
}

async function expectCleanPlan(project: Project) {
  const { code, stdout, stderr } = await project.run(["plan", "-detailed-exitcode"]);
  expect(code, stdout + stderr).toBe(0);
}

for (const tool of ["terraform", "tofu"] as const) {
  test(`${tool} applies, waits for a lock, force-unlocks and recovers a refused write`, async () => {
    const name = `${tool}/shop`;
    const project = await projectOn(tool, name);
    await project.apply();
    const { items } = await statehouse.api(`/apps?key=team/${name}.tfstate`);
    expect(items).toMatchObject([{ name, resources: 1, head: { serial: 1 } }]);
    await expectCleanPlan(project);

    await status("LOCK", name, lockOf("stuck"));
    // Terraform 1.11 prints only the holder's id, whatever it is told.
    expect((await project.run(["plan"])).stderr).toMatch(/ID[=:]\s*stuck/);
    expect(await (await send("LOCK", name, lockOf("rival"))).json()).toMatchObject({ ID: "stuck", Who: "ci@runner" });
    const direct = await createProject({ tool, bucket, key: `team/${name}.tfstate` });
    expect((await direct.run(["plan"])).stderr).toContain("Taken through Statehouse by ci");
    project.write(thing("two"));
    expect((await project.run(["apply", "-auto-approve", "-lock=false"])).stderr).toContain("409");

    const forceUnlock = ["force-unlock", "-force", "stuck"];
    expect((await project.run(forceUnlock)).code).toBe(1);
    expect((await (await projectOn(tool, name, ADMIN_TOKEN)).run(forceUnlock)).code).toBe(0);

    const refused = (await statehouse.api("/refused-writes")).items[0];
    project.write(await (await statehouse.fetch(`/refused-writes/${refused.id}/download`)).text(), "refused.json");
    expect((await project.run(["state", "push", "refused.json"])).code).toBe(0);
    await expectCleanPlan(project);
  });

  test(`${tool} prints why a gated app cannot be applied`, async () => {
    const name = `gated-${tool}`;
    await statehouse.api("/approval-rules", { body: { pattern: name, requireGate: true } });
    const project = await projectOn(tool, name);
    const { file } = await project.plan();
    expect((await project.run(["apply", file])).stderr).toContain("only with an approval");
    expect(await status("GET", name)).toBe(204);
  });
}

async function localProject(tool: Tool) {
  const project = await createProject({ tool });
  for (const input of ["one", "two"]) {
    project.write(thing(input));
    await project.apply();
  }
  await project.run(["workspace", "new", "staging"]);
  await project.apply();
  await project.run(["workspace", "select", "default"]);
  return project;
}

function removeLocalState({ directory }: Project) {
  for (const file of readdirSync(directory).filter((name) => name.includes(".tfstate")))
    rmSync(join(directory, file), { recursive: true });
}

test("an import through the server prints blocks that plan cleanly", async () => {
  const project = await localProject("terraform");
  const texts = [".backup", ""].map((end) => readFileSync(join(project.directory, `terraform.tfstate${end}`), "utf8"));
  const env = { STATEHOUSE_URL: statehouse.url, STATEHOUSE_TOKEN: token };
  const dry = await runCommand(["import", project.directory, "--dry-run"], { env });
  expect(dry.stdout).toMatch(/backend "s3"[\s\S]*backend "http"[\s\S]*Dry run: 2 to import/);
  const real = await runCommand(["import", project.directory, "--json"], { env });
  const apps = (JSON.parse(real.stdout) as Report).apps as ImportResult[];
  expect(await storedTexts(bucket.storage, apps[0]!.key)).toEqual(texts);
  expect(await runCommand(["import", project.directory], { env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("0 imported, 2 already there"),
  });

  removeLocalState(project);
  project.env.TF_HTTP_PASSWORD = token;
  for (const { blocks } of apps) {
    project.write(blocks.http!, "backend.tf");
    await project.run(["init", "-reconfigure"]);
    await expectCleanPlan(project);
  }
});

test("an import without a server puts workspaces where the S3 backend finds them", async () => {
  const project = await localProject("tofu");
  const own = await createBucket();
  const env = await installationEnv({ ...own.env, STATEHOUSE_SOURCES: `s3://${own.name}/team` }, testDatabase);
  project.write("not a state", "broken.tfstate");
  const { code, stdout } = await runCommand(["import", project.directory, "--json"], { env });
  const [broken, , staging] = (JSON.parse(stdout) as Report).apps as ImportResult[];
  expect([code, broken?.status, staging?.blocks.s3Workspace]).toEqual([1, "failed", "staging"]);

  removeLocalState(project);
  Object.assign(project.env, own.env);
  project.write(staging!.blocks.s3!, "backend.tf");
  await expectCleanPlan(project);
  await project.run(["workspace", "select", "staging"]);
  await expectCleanPlan(project);
});

test("an import with the server's address and no token stores nothing", async () => {
  const cwd = tempDir("import");
  writeFileSync(join(cwd, "shop.tfstate"), stateOf(1));
  const refused = await runCommand(["import", "shop.tfstate"], { cwd, env: { STATEHOUSE_URL: statehouse.url } });
  expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("STATEHOUSE_TOKEN") });
  expect(readdirSync(cwd)).toEqual(["shop.tfstate"]);
});

test("nothing redirects or answers 404, and a cookie opens nothing", async ({ browser }) => {
  for (const target of ["", "a/", "a//b", "%zz"]) expect(await status("GET", target), target).toBe(400);
  const page = await statehouse.signIn(browser, "admin");
  expect((await page.request.get("/api/backend/anything")).status()).toBe(401);
});

test("an operator finds a refused write, sees no value, and dismisses it", async ({ browser }) => {
  await status("POST", "payments", stateOf(1));
  await status("POST", "payments?ID=lost", stateOf(2, { input: "not for the page" }));
  const page = await statehouse.signIn(browser, "operator");
  await page.goto("/");
  await expect(page.getByText(/refused writes? needs? attention/)).toBeVisible();
  await page.getByRole("link", { name: "Review refused writes" }).click();
  await page.waitForURL("/refused-writes");
  // So that everything the server sends for this page is in its content.
  await page.reload();
  const card = page.getByRole("article", { name: "payments" });
  await expect(card).toContainText(/force-unlock.*terraform_data\.thing/);
  expect(await page.content()).not.toContain("not for the page");
  await expectAccessible(page);
  await card.getByRole("button", { name: "Dismiss" }).click();
  await expect(card).toBeHidden();
  await page.getByRole("link", { name: "All", exact: true }).click();
  await expect(card).toContainText("Dealt with");
});

const SANDBOXES = Number(process.env.TEST_SANDBOXES ?? 40);

test(`${SANDBOXES} sandboxes lock, write and unlock at once, and no write is lost or crossed`, async () => {
  test.slow();
  const sandboxes = Array.from({ length: SANDBOXES }, (_, index) => `sandbox/${index}`);
  async function apply(name: string, id: string) {
    // As long as the CLIs wait.
    while ((await status("LOCK", name, lockOf(id))) === 423) await sleep(1000);
    const before = await (await send("GET", name)).text();
    const serial = before ? JSON.parse(before).serial + 1 : 1;
    expect(await status("POST", `${name}?ID=${id}`, stateOf(serial, { lineage: name, input: id }))).toBe(200);
    expect(await status("UNLOCK", name, lockOf(id))).toBe(200);
  }
  const rivals = Array.from({ length: 10 }, (_, index) => `rival-${index}`);
  await Promise.all([...sandboxes.map((name) => apply(name, name)), ...rivals.map((id) => apply("shared", id))]);

  const shown = new Map<string, { head: { lineage: string } }>(
    (await statehouse.api("/apps?limit=1000")).items.map((app: { name: string }) => [app.name, app]),
  );
  for (const name of sandboxes) {
    const texts = await storedTexts(bucket.storage, `team/${name}.tfstate`);
    expect(texts).toEqual([stateOf(1, { lineage: name, input: name })]);
    expect(shown.get(name)?.head.lineage).toBe(name);
  }
  const shared = (await storedTexts(bucket.storage, "team/shared.tfstate")).map((text) => JSON.parse(text!));
  expect(shared.map(({ serial }) => serial)).toEqual(rivals.map((_, index) => index + 1));
  expect(shared.map(({ resources }) => resources[0].instances[0].attributes.input).sort()).toEqual(rivals);
  for await (const page of bucket.storage.listHeads("team/s"))
    expect(page.filter(({ key }) => key.endsWith(".tflock"))).toEqual([]);
});
