import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { createCheckout, INCLUDE_ROOT, rootModule, s3Settings, terragruntRoot } from "./harness/checkout";
import { projectRoot } from "./harness/installation";
import { type Bucket, createBucket } from "./harness/minio";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { type Env, hasTools } from "./harness/tools";

test.skip(!hasTools("minio", "tofu", "terraform", "terragrunt"), "needs MinIO, both CLIs and Terragrunt");

let house: Statehouse;
let bucket: Bucket;
let env: Env;

test.beforeAll(async () => {
  bucket = await createBucket();
  house = await startStatehouse(bucket.env);
  const { token } = await house.api("/tokens", { body: { name: "nightly", scopes: ["view", "plan:submit"] } });
  env = { ...bucket.env, STATEHOUSE_URL: house.url, STATEHOUSE_TOKEN: token };
});
test.afterAll(() => house?.stop());

test("a nightly job's plans are recorded, and a reviewer accepts some of the drift", async ({ browser }) => {
  const checkout = createCheckout(env);
  const submit = (...args: string[]) =>
    runCommand(["drift", "submit", ...args], { env: checkout.env, cwd: checkout.root });
  const body = 'resource "terraform_data" "a" {}';

  await test.step("a folder of each tool's plans, with a bad file among them", async () => {
    checkout.write({
      "shop/main.tf": rootModule(bucket, "shop", body),
      "part/main.tf": rootModule(bucket, "part", body),
      "root.hcl": terragruntRoot("s3", s3Settings(bucket, "unit.tfstate")),
      "unit/terragrunt.hcl": INCLUDE_ROOT,
      "unit/main.tf": body,
      "cut/tfplan": "",
    });
    for (const line of ["init", "apply -auto-approve", "plan -refresh-only -out=tfplan"])
      await checkout.tool("terraform", line, "shop");
    for (const line of ["init", "plan -refresh-only -target=terraform_data.a -out=tfplan"])
      await checkout.tool("tofu", line, "part");
    await checkout.tool("terragrunt", "run -- plan -out=tfplan", "unit");
    const { code, stdout, stderr } = await submit(".", "--json");
    expect([code, stderr]).toEqual([2, expect.stringContaining("cut/tfplan: This is not a saved plan")]);
    expect(JSON.parse(stdout).items).toMatchObject([
      { app: { name: "part" }, result: "incomplete", drifted: null, problem: { kind: "targeted" } },
      { app: { name: "shop" }, result: "recorded", drifted: false, counts: { unapplied: null }, writtenSince: false },
      { app: { name: "unit" }, result: "recorded", drifted: false, counts: { unapplied: 1 } },
    ]);
    expect((await house.api("/plans")).items).toEqual([]);
  });

  const page = await house.signIn(browser, "reviewer");
  const standing = page.getByRole("status", { name: "Drift" });
  await page.goto(`/apps/${await house.appId("shop.tfstate")}/drift?part=unapplied`);
  await expect(standing).toContainText("Clean since");
  await expect(page.getByText("A refresh-only plan does not look at the configuration")).toBeVisible();

  const { timestamp: _, ...plan } = JSON.parse(
    gunzipSync(readFileSync(join(projectRoot, "fixtures/drift/tofu/both.json.gz"))).toString(),
  );
  checkout.write({ "plan.json": `\uFEFF${JSON.stringify(plan)}` });
  expect(await submit("plan.json")).toMatchObject({ code: 2, stderr: expect.stringContaining("--app") });
  const drifted = await submit("plan.json", "--app", "shop", "--exit-code");
  expect(drifted).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("high: aws_security_group.split: Opened port 22"),
  });

  await page.goto(`${drifted.stdout.trim()}?q=split`);
  await expect(standing).toContainText("6 resources changed outside Terraform. 2 resources have changes");
  await expectAccessible(page);
  const dialog = page.getByRole("dialog");
  // Clicked again until the page's scripts are there to take it.
  await expect(async () => {
    await page.getByRole("button", { name: "Accept ingress of aws_security_group.split" }).click({ timeout: 1000 });
    await expect(dialog).toBeVisible({ timeout: 1000 });
  }).toPass();
  await dialog.getByLabel("Reason").fill("Open for the incident");
  await dialog.getByRole("button", { name: "Accept" }).click();
  await expect(standing).toContainText("5 resources changed outside Terraform. The drift of 1 attribute is accepted.");
  await expect(page.getByRole("article", { name: "aws_security_group.split" })).toContainText("Open for the incident");

  await page.getByRole("link", { name: /^Accepted/ }).click();
  await page
    .getByRole("list", { name: "Accepted drift" })
    .getByRole("button", { name: /^Withdraw/ })
    .click();
  await dialog.getByRole("button", { name: "Withdraw" }).click();
  await expect(standing).toContainText("6 resources");
});
