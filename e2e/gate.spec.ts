import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import { httpBlock } from "@/lib/writes/backend/blocks";
import { ADMIN_TOKEN } from "./harness/installation";
import { type Bucket, createBucket } from "./harness/minio";
import { type Receiver, startReceiver } from "./harness/receiver";
import { BIN, expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { createProject, type Project } from "./harness/terraform";
import { type Env, freePort, hasTools, startProcess, waitFor } from "./harness/tools";

test.skip(!hasTools("minio", "terraform", "tofu"), "needs MinIO, Terraform and OpenTofu");
test.describe.configure({ mode: "default" });

const SECRET = "c0rrect-h0rse-b4ttery";
const PASSPHRASE = "a passphrase for the gate's tests";

let statehouse: Statehouse;
let bucket: Bucket;
let receiver: Receiver;
let token: string;
let author: Page;
let reviewer: Page;

test.beforeAll(async ({ browser }) => {
  [bucket, receiver] = await Promise.all([createBucket(), startReceiver()]);
  statehouse = await startStatehouse({
    ...bucket.env,
    STATEHOUSE_WRITABLE: bucket.settings.id,
    STATEHOUSE_PASSPHRASE: PASSPHRASE,
    STATEHOUSE_APPLY_SILENCE_SECONDS: "5",
  });
  ({ token } = await statehouse.api("/tokens", {
    body: { name: "ci", scopes: ["view", "plan:submit", "plan:apply"] },
  }));
  await statehouse.api("/webhooks", { body: { name: "Pipeline log", url: receiver.url } });
  author = await statehouse.signIn(browser, "reviewer", "author");
  reviewer = await statehouse.signIn(browser, "reviewer");
});

test.afterAll(async () => {
  await statehouse?.stop();
  receiver?.close();
});

function gate(project: Project, args: string[], env: Env = {}) {
  const options = {
    cwd: project.directory,
    env: { ...project.env, STATEHOUSE_URL: statehouse.url, STATEHOUSE_TOKEN: token, ...env },
    // A process group of its own, as a shell gives each job.
    detached: true,
  };
  return startProcess(process.execPath, [BIN, "plan", ...args], options);
}

const run = (...args: Parameters<typeof gate>) => gate(...args).finished;
const statusOf = async (id: string) => (await statehouse.api(`/plans/${id}`)).status;
const eventsOf = (key: string) =>
  receiver.requests.map(({ body }) => JSON.parse(body)).flatMap(({ app, event }) => (app?.key === key ? [event] : []));

async function giveVerdict(page: Page, id: string, verdict: string) {
  const { revision } = await statehouse.api(`/plans/${id}`);
  return (await page.request.post(`/api/v1/plans/${id}/reviews`, { data: { revision, verdict } })).status();
}

async function submit(project: Project, ...options: string[]) {
  expect((await project.run(["plan", "-out=tfplan"])).stderr).not.toContain("Error");
  const { code, stdout, stderr } = await run(project, ["submit", "tfplan", "--json", ...options]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout) as { id: string; revision: number; status: string };
}

async function approved(project: Project, ...options: string[]) {
  const { id } = await submit(project, ...options);
  expect(await giveVerdict(reviewer, id, "approve")).toBeLessThan(300);
  return id;
}

async function openHistory(key: string) {
  await statehouse.sync();
  await reviewer.goto(`/apps/${await statehouse.appId(key)}/history`);
  return (serial: number) => reviewer.getByRole("listitem", { name: `serial ${serial}`, exact: true });
}

const shop = (size: number) => `
resource "terraform_data" "password" { input = sensitive("${SECRET}") }
resource "terraform_data" "web" { input = ${size} }
output "connection" {
  sensitive = true
  value     = { host = terraform_data.web.id, password = "${SECRET}" }
}`;

/** Its second resource takes until it is interrupted. */
const SLOW = `
resource "terraform_data" "first" {}
resource "terraform_data" "second" {
  input = terraform_data.first.id
  provisioner "local-exec" { command = "touch started; exec sleep 120" }
}`;

const whenStarted = (project: Project) =>
  waitFor("the provisioner", () => existsSync(join(project.directory, "started")));

for (const tool of ["terraform", "tofu"] as const) {
  test(`${tool}: a first plan is reviewed, revised, and applied by one of two racing jobs`, async () => {
    const key = `${tool}/shop.tfstate`;
    const project = await createProject({ tool, bucket, key });
    const meta = ["--ref", "pull/1", "--author", "author@example.com", "--title", "Open the shop"];
    project.write(shop(9));
    const { id } = await submit(project, ...meta);
    expect((await run(project, ["wait", "tfplan", "--timeout", "0"])).code).toBe(3);
    expect(await run(project, ["apply", "tfplan"])).toMatchObject({ code: 1, stdout: "" });
    await giveVerdict(reviewer, id, "request-changes");
    expect((await run(project, ["wait", "tfplan"])).code).toBe(1);

    project.write(shop(1));
    await project.run(["plan", "-out=tfplan"]);
    expect((await run(project, ["apply", "tfplan"])).stderr).toContain("has not been submitted");
    const { stdout: summary } = await run(project, ["submit", "tfplan", "--markdown", ...meta]);
    for (const part of ["2 to add", `/plans/${id}`]) expect(summary).toContain(part);
    expect(summary).not.toContain(SECRET);
    expect(await giveVerdict(author, id, "approve")).toBe(403);
    await Promise.all([author, reviewer].map((page) => page.goto(`/plans/${id}`)));
    const waiting = gate(project, ["wait", "tfplan"]);
    const confirm = reviewer.getByRole("button", { name: "Approve revision 2" });
    await expect(async () => {
      if (await confirm.isVisible()) return;
      await reviewer.getByRole("button", { name: "Approve", exact: true }).click({ timeout: 2000 });
      await expect(confirm).toBeVisible({ timeout: 2000 });
    }).toPass();
    await confirm.click();
    expect(await waiting.finished).toMatchObject({ code: 0 });

    const unreachable = await run(project, ["apply", "tfplan"], {
      STATEHOUSE_URL: `http://127.0.0.1:${await freePort()}`,
    });
    expect([unreachable.code, await bucket.storage.get(key)]).toEqual([2, null]);

    await bucket.storage.put(`${key}.tflock`, Buffer.from(JSON.stringify({ ID: "another", Who: "operator@laptop" })));
    const blocked = await run(project, ["apply", "tfplan"]);
    expect([blocked.code, await statusOf(id)], blocked.stderr).toEqual([1, "approved"]);
    expect(blocked.stderr).toMatch(/operator@laptop.*The approval was not used/s);
    await bucket.storage.delete(`${key}.tflock`);

    const jobs = await Promise.all([1, 2].map(() => run(project, ["apply", "tfplan", "--json"])));
    const [winner, loser] = jobs.sort((a, b) => a.code! - b.code!);
    expect([winner!.code, loser!.code], winner!.stderr).toEqual([0, 1]);
    expect(JSON.parse(winner!.stdout)).toMatchObject({ id, revision: 2, status: "applied", reported: true });
    expect(JSON.parse(loser!.stdout)).toMatchObject({ applied: false });
    expect(winner!.stderr).toContain("Apply complete!");
    expect(await statusOf(id)).toBe("applied");
    await expect(author.getByRole("list", { name: "Timeline" })).toContainText("(serial 1) matches the plan");
    await author.goto("about:blank");

    project.write(shop(2));
    await project.apply();
    const row = await openHistory(key);
    await expect(row(1)).toContainText("Applied as approved");
    await expect(row(1).getByRole("link", { name: "Open the shop" })).toHaveAttribute("href", `/plans/${id}`);
    await expect(row(2)).toContainText("Unreviewed");
    await expect.poll(() => eventsOf(key).slice(-3)).toEqual(["verdict", "applied", "unreviewed-write"]);
    expect(JSON.stringify(receiver.requests)).not.toContain(SECRET);
  });
}

test("a plan file goes only to its own key and workspace, and one applied by hand shows how it differs", async () => {
  const project = await createProject({ tool: "terraform", bucket, key: "site.tfstate" });
  await project.run(["workspace", "new", "staging"]);
  const key = "env:/staging/site.tfstate";
  const page = (name: string, text: string) => `resource "terraform_data" "${name}" { input = { text = "${text}" } }\n`;
  project.write(page("home", "Welcome") + page("hours", "9 to 5"));
  await approved(project, "--title", "Publish the site", "--description", "Why and how. ".repeat(3000));
  expect(await run(project, ["apply", "tfplan", "--app", key])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Apply complete!"),
  });

  project.write(page("home", "Hello") + page("hours", "8 to 6"));
  const longer = await approved(project, "--title", "Longer hours");
  project.write(page("home", "Hello") + page("hours", "Always") + page("extra", "Surprise"));
  await project.apply();
  for (const command of ["wait", "apply"]) expect((await run(project, [command, "tfplan"])).code).toBe(1);
  const row = await openHistory(key);
  await expect(row(3)).toContainText(/Differs from the plan.*Longer hours.*applied directly/);
  await row(3).getByRole("button", { name: "2 differences" }).click();
  await expect(reviewer.getByRole("dialog")).toContainText(/terraform_data\.extra.*input\.text.*8 to 6.*Always/);
  await expectAccessible(reviewer);
  await reviewer.goto(`/plans/${longer}`);
  await expect(reviewer.getByRole("status", { name: "Standing" })).toContainText("The result differs from what");

  await project.run(["workspace", "select", "default"]);
  const id = await approved(project, "--app", "decoy.tfstate");
  const refused = await run(project, ["apply", "tfplan"]);
  expect([refused.code, await statusOf(id)]).toEqual([1, "approved"]);
  expect(refused.stderr).toContain(`would be applied to s3://${bucket.name}/site.tfstate`);
});

test("a terminal's Ctrl-C reaches the tool once, which saves its state, and the approval is spent", async () => {
  const project = await createProject({ tool: "tofu", bucket, key: "interrupted.tfstate" });
  project.write(SLOW);
  const id = await approved(project);
  const job = gate(project, ["apply", "tfplan"]);
  await whenStarted(project);
  expect(await statusOf(id)).toBe("applying");
  process.kill(-job.child.pid!, "SIGINT");
  const { code, output } = await job.finished;
  expect([code, await statusOf(id)]).toEqual([1, "failed"]);
  expect(output).toContain("Interrupt received");
  expect(output).not.toContain("Two interrupts");
  await expect((await openHistory("interrupted.tfstate"))(1)).toContainText("Partly applied");
  expect((await run(project, ["apply", "tfplan"])).stderr).toContain("used up the approval");
});

test("a killed job leaves its plan failed, its tool stopped with the state saved, and no copy of the plan", async () => {
  const key = "killed.tfstate";
  const project = await createProject({ tool: "terraform", bucket, key });
  project.write(SLOW);
  const id = await approved(project);
  const job = gate(project, ["apply", "tfplan"], { TMPDIR: project.directory });
  await whenStarted(project);
  job.child.kill("SIGKILL");
  await expect.poll(() => statusOf(id)).toBe("failed");
  await expect.poll(() => eventsOf(key)).toContain("apply-failed");
  expect((await job.finished).output).toContain("Interrupt received");
  expect(readdirSync(project.directory).join()).not.toContain("statehouse-plan-");
  await expect((await openHistory(key))(1)).toContainText("Partly applied");
  expect(await statusOf(id)).toBe("failed");
});

test("a script with only the admin token runs the approved command, and no other", async () => {
  const key = "scripted.tfstate";
  const project = await createProject({ tool: "terraform", bucket, key });
  const options = ["tfplan", "--app", key, "--tool", "terraform", "--json"];
  const script = (command: string, more: string[] = [], env: Env = {}) =>
    run(project, [command, ...options, ...more], { STATEHOUSE_TOKEN: ADMIN_TOKEN, ...env });
  // `show -json` gives only the references of this command, so it is the same for every name.
  const touching = (name: string) => `resource "terraform_data" "a" {
  provisioner "local-exec" { command = "touch ${name} \${self.id}" }
}`;
  async function submitted(name: string) {
    project.write(touching(name));
    await project.run(["plan", "-out=tfplan"]);
    return JSON.parse((await script("submit", ["--ref", "main"])).stdout);
  }

  const { id, ...first } = await submitted("reviewed-first");
  expect(first).toMatchObject({ url: `${statehouse.url}/plans/${id}`, revision: 1, status: "open" });
  await giveVerdict(reviewer, id, "approve");
  expect(await submitted("reviewed-later")).toMatchObject({ id, revision: 2, status: "open" });
  expect((await statehouse.api(`/plans/${id}/diff`)).changes).toMatchObject([
    { address: "terraform_data.a", notes: [expect.stringContaining("its provisioner differs")] },
  ]);
  await giveVerdict(reviewer, id, "approve");

  project.write(touching("never-reviewed"));
  const careless = await script("apply", ["--", "-auto-approve", "-backup"]);
  expect([careless.code, await statusOf(id)]).toEqual([2, "approved"]);
  const { code, stdout, stderr } = await script("apply", [], { TF_CLI_ARGS_apply: "-auto-approve -backup" });
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ id, revision: 2, status: "applied" });
  expect(readdirSync(project.directory).filter((name) => name.includes("reviewed"))).toEqual(["reviewed-later"]);
});

test("an encrypted plan passes the gate to the http backend, on a credential of its own", async () => {
  await statehouse.api("/approval-rules", { body: { pattern: "gated/*", requireGate: true } });
  const planner = await statehouse.api("/tokens", {
    body: { name: "planner", scopes: ["view", "state:read", "state:write"] },
  });
  const env = { TF_HTTP_PASSWORD: planner.token, STATEHOUSE_PASSPHRASE: PASSPHRASE };
  const project = await createProject({ tool: "tofu", env });
  project.write(httpBlock(statehouse.url, "gated/shop"), "backend.tf");
  project.write(`${shop(1)}
terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = "${PASSPHRASE}"
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    plan { method = method.aes_gcm.main }
  }
}`);
  await approved(project);
  const locked = await run(project, ["apply", "tfplan"], { STATEHOUSE_PASSPHRASE: "" });
  expect(locked).toMatchObject({ code: 2, stderr: expect.stringContaining("Set STATEHOUSE_PASSPHRASE") });
  expect((await project.run(["apply", "tfplan"])).stderr).toContain("approval");
  const { code, output } = await run(project, ["apply", "tfplan"]);
  expect(code, output).toBe(0);
  await expect((await openHistory("gated/shop.tfstate"))(1)).toContainText("Applied as approved");
});

test("an http backend that only the environment names is checked too", async () => {
  const address = `${statehouse.url}/api/backend/by-environment`;
  const planner = await statehouse.api("/tokens", { body: { name: "reader", scopes: ["view", "state:read"] } });
  const env = { TF_HTTP_ADDRESS: address, TF_HTTP_USERNAME: "ci", TF_HTTP_PASSWORD: planner.token };
  const project = await createProject({ tool: "terraform", env });
  project.write(`terraform {\n  backend "http" {}\n}\n${shop(1)}`);
  await approved(project);
  const elsewhere = await run(project, ["apply", "tfplan"], { TF_HTTP_ADDRESS: `${address}-2` });
  expect(elsewhere).toMatchObject({ code: 1, stderr: expect.stringContaining("would be applied to") });
  const { code, output } = await run(project, ["apply", "tfplan"]);
  expect(code, output).toBe(0);
  expect(await bucket.storage.get("by-environment.tfstate")).not.toBeNull();
});

test("what is not a plan file gets one line that says so", async () => {
  const project = await createProject({ tool: "tofu" });
  project.write('{"format_version":"1.2"}', "plan.json");
  project.write("PK\x03\x04 and then nothing", "cut");
  const complaints = { "plan.json": "the saved plan file itself is needed", cut: "damaged", absent: "no such file" };
  for (const [file, complaint] of Object.entries(complaints)) {
    const { code, stderr } = await run(project, ["submit", file]);
    expect([code, stderr.trim().split("\n")]).toEqual([2, [expect.stringContaining(complaint)]]);
  }
});

test("the command finds a pull request's author, and an admin says who that is", async ({ browser }) => {
  const admin = await statehouse.signIn(browser, "admin");
  const made = await admin.request.post("/api/v1/tokens", { data: { name: "own", scopes: ["plan:submit"] } });
  const project = await createProject({ tool: "tofu", bucket, key: "detected.tfstate" });
  project.write(shop(1));
  await project.run(["plan", "-out=tfplan"]);
  const head = "a".repeat(40);
  const request = { number: 101, title: "Open the shop", user: { login: "Octocat" }, head: { sha: head } };
  writeFileSync(join(project.directory, "event.json"), JSON.stringify({ pull_request: request }));
  const env = {
    STATEHOUSE_TOKEN: (await made.json()).token,
    GITHUB_ACTIONS: "true",
    GITHUB_EVENT_PATH: "event.json",
    GITHUB_REPOSITORY: "acme/infra",
    GITHUB_SHA: "b".repeat(40),
  };
  const empty = await run(project, ["submit", "tfplan", "--author", ""], env);
  expect(empty).toMatchObject({ code: 2, stderr: expect.stringContaining("--author is empty") });
  const plan = JSON.parse((await run(project, ["submit", "tfplan", "--json"], env)).stdout);
  expect(plan).toMatchObject({ title: request.title, author: "github.com/octocat", commit: head });
  expect(await giveVerdict(admin, plan.id, "approve")).toBe(403);

  await admin.goto(`/plans/${plan.id}`);
  const warning = admin.getByText("The author github.com/octocat matches no account");
  await expect(warning).toBeVisible();
  await expect(async () => {
    await admin.getByRole("button", { name: "Say who this is" }).click({ timeout: 2000 });
    await expect(admin.getByRole("dialog")).toBeVisible({ timeout: 5000 });
  }).toPass();
  await admin.getByRole("dialog").getByRole("combobox").selectOption("author (author@example.com)");
  await admin.getByRole("button", { name: "Save" }).click();
  await expect(warning).toBeHidden();
  await expect(admin.getByRole("list", { name: "Timeline" })).toContainText("Written by author.");
  expect([await giveVerdict(author, plan.id, "approve"), await giveVerdict(admin, plan.id, "approve")]).toEqual([
    403, 201,
  ]);
  await admin.close();
});

test("an admin adds, tests and deletes a webhook, and sees its secret once", async ({ browser }) => {
  const page = await statehouse.signIn(browser, "admin");
  const failing = await startReceiver((response) => response.writeHead(503).end());
  await page.goto("/settings/webhooks");
  await page.getByRole("button", { name: "Add a webhook" }).click();
  await page.getByLabel("Name", { exact: true }).fill("On call");
  await page.getByLabel("Address").fill(`${failing.url}/private-path`);
  await page.getByLabel("Verdict").uncheck();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("whsec_");
  await page.getByRole("button", { name: "Done" }).click();
  const card = page.getByRole("region", { name: "On call" });
  await card.getByRole("button", { name: "Send a test" }).click();
  await expect(card).toContainText("The test failed. HTTP 503");
  await expect(card).not.toContainText("Verdict");
  await page.reload();
  for (const summary of await page.getByText("Recent deliveries").all()) await summary.click();
  expect(await page.content()).not.toMatch(/whsec_|private-path/);
  await expectAccessible(page);
  await card.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete webhook" }).click();
  await expect(card).toHaveCount(0);
  failing.close();

  await reviewer.goto("/settings/webhooks");
  await expect(reviewer).toHaveURL(/not-allowed/);
});
