/** What people see of an apply while it runs and after it fails, with the real tools. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import { createCheckout, INCLUDE_ROOT, rootModule, s3Settings, terragruntRoot } from "./harness/checkout";
import { ADMIN_TOKEN } from "./harness/installation";
import { type Bucket, createBucket } from "./harness/minio";
import { type Receiver, startReceiver } from "./harness/receiver";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { hasTools } from "./harness/tools";

test.skip(!hasTools("minio", "terraform", "tofu", "terragrunt"), "needs MinIO, Terraform, OpenTofu and Terragrunt");
test.describe.configure({ mode: "default" });

const PHRASE = "several plain words that the box breaks over two lines";
/** So that only the button makes the next attempt. */
const NOT_SOON = { "retry-after": "600" };

let statehouse: Statehouse;
let bucket: Bucket;
let receiver: Receiver;
let page: Page;
let status = 503;

test.beforeAll(async ({ browser }) => {
  [bucket, receiver] = await Promise.all([
    createBucket(),
    startReceiver((answer) => answer.writeHead(status, NOT_SOON).end()),
  ]);
  statehouse = await startStatehouse(bucket.env);
  await statehouse.api("/webhooks", { body: { name: "On call", url: receiver.url, events: ["apply-failed"] } });
  page = await statehouse.signIn(browser, "admin");
});

test.afterAll(async () => {
  await statehouse?.stop();
  receiver?.close();
});

/** Its provisioner waits for a file, then prints one secret that the plan knows and one that the apply made. */
const failing = (root: string) => `
variable "phrase" {
  default   = "${PHRASE}"
  sensitive = true
}
resource "terraform_data" "seed" {}
resource "terraform_data" "made" { input = sensitive("p\${substr(terraform_data.seed.id, 0, 5)}") }
resource "terraform_data" "login" {
  provisioner "local-exec" {
    command     = "until [ -e ${root}/go ]; do sleep 0.1; done; echo $MADE > ${root}/made; echo refused $MADE and $PHRASE for good; exit 3"
    environment = { MADE = nonsensitive(terraform_data.made.input), PHRASE = nonsensitive(var.phrase) }
  }
}
resource "terraform_data" "after" { input = terraform_data.login.id }`;

const FIRST_ERROR =
  "terraform_data.login: local-exec provisioner error: exit status 3. Output: refused (sensitive) and (sensitive) for good";

const newCheckout = () =>
  createCheckout({ ...bucket.env, STATEHOUSE_URL: statehouse.url, STATEHOUSE_TOKEN: ADMIN_TOKEN });

async function approve({ id, revision }) {
  await expect(
    await page.request.post(`/api/v1/plans/${id}/reviews`, { data: { revision, verdict: "approve" } }),
  ).toBeOK();
}

test("an apply's progress is live, and its failure says why, without its secrets", async () => {
  const checkout = newCheckout();
  checkout.write({ "main.tf": rootModule(bucket, "shop", failing(checkout.root)) });
  for (const line of ["init", "plan -out=tfplan"]) await checkout.tool("terraform", line);
  const plan = JSON.parse((await checkout.plan("submit tfplan --json --ref pull/1 --complete")).stdout);
  await approve(plan);
  const applying = checkout.start("apply tfplan");
  await page.goto(`/plans/${plan.id}`);
  const panel = page.getByRole("region", { name: "Apply", exact: true });
  const row = (name: string) =>
    panel.getByRole("list", { name: "Resources" }).getByRole("listitem").filter({ hasText: name });
  await expect(row("login")).toContainText(/running for \d+s/, { timeout: 30_000 });
  await expect(row("after")).toContainText("waiting");

  checkout.write({ go: "" });
  const { code, stdout, stderr } = await applying.finished;
  expect([code, stdout]).toEqual([1, expect.stringContaining("terraform_data.seed: Creation complete")]);
  expect(stderr).toContain(`First error: ${FIRST_ERROR}`);
  await expect(panel).toContainText(/2 applied.*1 failed.*1 never started/);
  await expect(panel.getByRole("list", { name: "Errors" })).toContainText(/main\.tf:\d+/);
  await panel.getByRole("list", { name: "Errors" }).getByRole("link").click();
  await expect(page).toHaveURL(/resource=terraform_data\.login/);
  await expectAccessible(page);
  const shown = (await panel.innerText()) + receiver.requests.map(({ body }) => body);
  for (const secret of [readFileSync(join(checkout.root, "made"), "utf8").trim(), "plain words", "two lines"])
    expect(shown).not.toContain(secret);
  await page.goto(`/change-sets/${plan.changeSet.id}`);
  await expect(page.getByRole("region", { name: "Applies" })).toContainText(FIRST_ERROR);

  await page.goto("/settings/webhooks");
  const card = page.getByRole("region", { name: "On call" });
  await card.getByRole("button", { name: "Rotate secret" }).click();
  await page.getByRole("button", { name: "Rotate", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("whsec_");
  await page.mouse.click(5, 5);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Done" }).click();
  await card.getByText("Recent deliveries").click();
  await expect(card).toContainText(/HTTP 503.*Next attempt in/);
  status = 200;
  await card.getByRole("button", { name: "Retry now" }).click();
  await expect(card.getByRole("listitem")).toContainText("Delivered");
  expect(JSON.parse(receiver.requests.at(-1)!.body).data.error).toBe(FIRST_ERROR);
});

test("so does a Terragrunt unit's, in a folder and with -json", async () => {
  const checkout = newCheckout();
  checkout.write({
    go: "",
    "root.hcl": terragruntRoot("s3", s3Settings(bucket, "unit.tfstate")),
    "unit/terragrunt.hcl": INCLUDE_ROOT,
    "unit/main.tf": failing(checkout.root),
  });
  await checkout.tool("terragrunt", "run -- plan -out=tfplan", "unit");
  const [plan] = JSON.parse((await checkout.plan("submit . --json")).stdout).plans;
  await approve(plan);
  const { code, stderr } = await checkout.plan("apply . -- -json");
  expect([code, stderr]).toEqual([1, expect.stringContaining(`Failed. ${FIRST_ERROR}`)]);
  const { apply } = await statehouse.api(`/plans/${plan.id}/progress`);
  expect(apply).toMatchObject({ errorCount: 1, counts: { done: 2, failed: 1, waiting: 1 } });
});
