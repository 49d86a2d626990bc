/** The gate's commands on several plans, when things go wrong. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import { createCheckout, INCLUDE_ROOT, rootModule, s3Settings, terragruntRoot } from "./harness/checkout";
import { ADMIN_TOKEN } from "./harness/installation";
import { type Bucket, createBucket } from "./harness/minio";
import { type Statehouse, startStatehouse } from "./harness/statehouse";
import { hasTools, waitFor } from "./harness/tools";

test.skip(!hasTools("minio", "tofu", "terragrunt"), "needs MinIO, OpenTofu and Terragrunt");
test.describe.configure({ mode: "default" });

let statehouse: Statehouse;
let bucket: Bucket;
let reviewer: Page;

test.beforeAll(async ({ browser }) => {
  bucket = await createBucket();
  statehouse = await startStatehouse({ ...bucket.env, STATEHOUSE_WRITABLE: bucket.settings.id });
  reviewer = await statehouse.signIn(browser, "reviewer");
});

test.afterAll(() => statehouse?.stop());

const newCheckout = () =>
  createCheckout({ ...bucket.env, STATEHOUSE_URL: statehouse.url, STATEHOUSE_TOKEN: ADMIN_TOKEN });

async function approve({ id, plans }) {
  const data = { verdict: "approve", plans: plans.map(({ id, revision }) => ({ id, revision })) };
  await expect(await reviewer.request.post(`/api/v1/change-sets/${id}/reviews`, { data })).toBeOK();
}

const running = (command: string) => `resource "terraform_data" "run" {
  provisioner "local-exec" { command = "${command}" }
}`;

test("with no ref: a bad file loses no other, a failure holds back only what needs it, and apply can run again", async () => {
  const checkout = newCheckout();
  const stacks = { base: running("exit 7"), top: running("true"), apart: running("true"), idle: "" };
  for (const [name, body] of Object.entries(stacks)) {
    checkout.write({ [`${name}/main.tf`]: rootModule(bucket, name, body) });
    for (const line of ["init", "plan -out=tfplan"]) await checkout.tool("tofu", line, name);
  }
  checkout.write({ "cut/tfplan": "" });
  const spoiled = await checkout.plan("submit . --json");
  expect(spoiled).toMatchObject({ code: 2, stderr: expect.stringContaining("cut/tfplan: This is not a saved plan") });
  const set = JSON.parse(spoiled.stdout);
  expect([set.complete, set.plans.length]).toEqual([false, 4]);
  rmSync(join(checkout.root, "cut"), { recursive: true });
  expect((await checkout.plan("submit . --markdown")).stdout).toMatch(
    new RegExp(`3 of 4 apps.*${set.id}.*\`top\``, "s"),
  );
  expect((await checkout.plan("wait . --timeout 0")).code).toBe(3);
  for (const command of ["wait", "apply", "apply"])
    expect((await checkout.plan(`${command} idle/tfplan`)).code).toBe(0);

  const [after, app] = await Promise.all(["base", "top"].map((name) => statehouse.appId(`${name}.tfstate`)));
  await statehouse.fetch("/dependencies", { body: { app, after } }).then((answer) => expect(answer.ok).toBe(true));
  const { plans } = await statehouse.api(`/change-sets/${set.id}`);
  await approve({ id: set.id, plans: plans.filter(({ noChanges }) => !noChanges) });
  const { token } = await statehouse.api("/tokens", { body: { name: "looks", scopes: ["view"] } });
  checkout.env.STATEHOUSE_TOKEN = token;
  expect(await checkout.plan("apply .")).toMatchObject({ code: 2, stderr: expect.stringContaining("plan:apply") });
  checkout.env.STATEHOUSE_TOKEN = ADMIN_TOKEN;
  const first = await checkout.plan("apply .");
  expect(first.code, first.stderr).toBe(1);
  expect(first.stderr).toMatch(
    /2 of 4.*apart +Applied.*base +Failed.*top +Not applied\. It comes after base.*Next: Fix/s,
  );
  const second = await checkout.plan("apply .");
  expect(second).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/apart +Already applied/) });
  expect(await bucket.storage.get("top.tfstate")).toBeNull();

  const smaller = await checkout.plan(`submit base --ref ${set.ref}`);
  expect(smaller.stderr).toMatch(/statehouse: top left the change set.*--no-complete/);
});

test("Terragrunt applies a plan in the workspace that it was made in", async () => {
  const checkout = newCheckout();
  checkout.write({
    "root.hcl": terragruntRoot("s3", s3Settings(bucket, "spaces.tfstate")),
    "unit/terragrunt.hcl": INCLUDE_ROOT,
    "unit/main.tf": 'resource "terraform_data" "a" {}',
  });
  checkout.env.TF_WORKSPACE = "prod";
  await checkout.tool("terragrunt", `run --all --out-dir ${checkout.root}/plans -- plan`);
  delete checkout.env.TF_WORKSPACE;
  await approve(JSON.parse((await checkout.plan("submit plans --json")).stdout));
  const { code, stderr } = await checkout.plan("apply plans");
  expect(code, stderr).toBe(0);
  expect(await bucket.storage.get("spaces.tfstate")).toBeNull();
  expect(Buffer.from((await bucket.storage.get("env:/prod/spaces.tfstate"))!.bytes).toString()).toContain(
    "terraform_data",
  );
});

test("Terragrunt on the http backend: a failed hook spends no approval, and Ctrl-C reaches the tool itself", async () => {
  const checkout = newCheckout();
  Object.assign(checkout.env, { TF_HTTP_USERNAME: "ci", TF_HTTP_PASSWORD: ADMIN_TOKEN });
  const started = join(checkout.root, "started");
  checkout.write({
    "root.hcl": terragruntRoot("http", ` address = "${statehouse.url}/api/backend/\${path_relative_to_include()}" `),
    "first/terragrunt.hcl": INCLUDE_ROOT,
    "first/main.tf": 'output "name" { value = "first" }',
    "slow/terragrunt.hcl": `${INCLUDE_ROOT}dependency "first" { config_path = "../first" }
inputs = { name = dependency.first.outputs.name }
terraform {
  before_hook "check" {
    commands = ["apply"]
    execute  = ["test", "-e", "${checkout.root}/ready"]
  }
}`,
    "slow/main.tf": `variable "name" {}\n${running(`touch ${started}; exec sleep 120`)}`,
  });
  await checkout.tool("terragrunt", "apply -auto-approve", "first");
  await checkout.tool("terragrunt", `run --all --out-dir ${checkout.root}/plans -- plan`);
  // As on a runner that was handed only the plans.
  rmSync(join(checkout.root, "slow/.terragrunt-cache"), { recursive: true });
  const submitted = await checkout.plan("submit plans --tool terragrunt --json");
  expect(submitted.code, submitted.stderr).toBe(0);
  await approve(JSON.parse(submitted.stdout));
  expect((await checkout.plan("apply plans")).stderr).toMatch(/slow +Not applied.*The approval was not used/);

  checkout.write({ ready: "" });
  const applying = checkout.start("apply plans");
  await waitFor("the provisioner", () => existsSync(started) || applying.child.exitCode !== null);
  expect(existsSync(started), applying.output()).toBe(true);
  process.kill(-applying.child.pid!, "SIGINT");
  const { code, output } = await applying.finished;
  expect([code, output]).toEqual([1, expect.stringMatching(/slow \| Interrupt received.*slow +Interrupted/s)]);
  expect(output).not.toMatch(/Two interrupts|signal received/);
  expect(Buffer.from((await bucket.storage.get("slow.tfstate"))!.bytes).toString()).toContain("tainted");
});
