/** Reports of real tools and the server's own policies, from the pipeline to a waiver and the gate. */
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { createCheckout } from "./harness/checkout";
import { ADMIN_TOKEN, fixture, projectRoot } from "./harness/installation";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { hasTools, runProcess, tempDir, toolPath } from "./harness/tools";

test.skip(!hasTools("tofu", "opa", "conftest", "trivy"), "needs OpenTofu, OPA, conftest and trivy");
test.describe.configure({ mode: "default" });

const SAMPLE = join(projectRoot, "fixtures/checks");
let statehouse: Statehouse;

test.beforeAll(async () => {
  statehouse = await startStatehouse({ STATEHOUSE_POLICIES: join(SAMPLE, "policies") });
});

test.afterAll(() => statehouse?.stop());

const stack = (name: string, input: string) => `terraform {
  backend "http" { address = "${statehouse.url}/api/backend/${name}" }
}
resource "terraform_data" "size" {
  count = 12
  input = "${input}"
}`;

const POLICY = `package main
deny contains sprintf("%s is too large", [one.address]) if {
  some one in input.resource_changes
  one.index == 7
  one.change.after.input == "large"
}`;

test("each stack's report reaches its plan, and a failure holds the gate until it is waived", async ({ browser }) => {
  const checkout = createCheckout({
    STATEHOUSE_URL: statehouse.url,
    STATEHOUSE_TOKEN: ADMIN_TOKEN,
    TF_HTTP_USERNAME: "ci",
    TF_HTTP_PASSWORD: ADMIN_TOKEN,
  });
  checkout.write({ "policy/size.rego": POLICY, "a/main.tf": stack("a", "small"), "b/main.tf": stack("b", "large") });
  const planIn = async (name: string) => {
    for (const line of ["init", "plan -out=tfplan"]) await checkout.tool("tofu", line, name);
    checkout.write({ [`${name}/plan.json`]: (await checkout.tool("tofu", "show -json tfplan", name)).stdout });
  };
  await Promise.all(["a", "b"].map(planIn));
  const args = ["test", "--no-fail", "-o", "json", "a/plan.json", "b/plan.json"];
  checkout.write({ "all.json": (await runProcess(toolPath("conftest"), args, { cwd: checkout.root })).stdout });

  const submitted = await checkout.plan("submit . --ref sizes --check size=all.json --json");
  expect(submitted.stderr).toMatch(/Submitted b, .*Checks: policy warned, size failed\./);
  const set = JSON.parse(submitted.stdout);
  const [a, b] = set.plans;
  expect([a, b].map(({ standing }) => standing.checks[1].status)).toEqual(["passed", "failed"]);
  expect(await checkout.plan("wait .")).toMatchObject({ code: 1, stderr: expect.stringMatching(/size check failed/) });

  const admin = await statehouse.signIn(browser, "admin");
  const data = { verdict: "approve", plans: [a, b].map(({ id, revision }) => ({ id, revision })) };
  await admin.goto(b.url);
  // The others stay in their folded group.
  await expect(admin.getByRole("article", { name: "terraform_data.size[7]" })).toContainText("is too large");
  await expect(admin.getByRole("article", { name: "terraform_data.size[6]" })).toHaveCount(0);
  await admin.getByRole("button", { name: "Waive size" }).click();
  await admin.getByLabel("Reason").fill("Agreed for the launch");
  await admin.getByRole("button", { name: "Waive", exact: true }).click();
  await expect(admin.getByRole("region", { name: "Checks" })).toContainText(/Waived by admin.*Agreed for the launch/);
  await expect(await admin.request.post(`/api/v1/change-sets/${set.id}/reviews`, { data })).toBeOK();

  expect((await checkout.plan("apply b/tfplan")).code).toBe(0);
  await statehouse.sync();
  await expect
    .poll(async () => (await statehouse.api("/audit/report")).items.flatMap(({ waivers }) => waivers))
    .toMatchObject([{ check: "size", by: "admin@example.com", reason: "Agreed for the launch" }]);
});

test("results and costs are on their rows, and quote no secret", async ({ browser }) => {
  const offline = [
    "--skip-check-update",
    "--skip-version-check",
    "--disable-telemetry",
    "--misconfig-scanners=terraformplan-json",
    "--cache-dir",
    tempDir("trivy"),
  ];
  const trivy = await runProcess(toolPath("trivy"), ["config", ...offline, "-f", "json", "plan.json"], { cwd: SAMPLE });
  const body = new FormData();
  body.set("plan", new Blob([fixture("checks/plan.json").toString()]));
  body.append("check", new Blob([trivy.stdout]));
  body.append("check:cost", new Blob([fixture("checks/reports/infracost.json").toString()]));
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const sent = await fetch(`${statehouse.url}/api/v1/plans?key=shop.tfstate&ref=shop`, {
    method: "POST",
    headers,
    body,
  });
  const { id, url, changeSet } = await sent.json();
  const plan = await statehouse
    .api(`/plans/${id}/checks?revision=1`, { body: fixture("checks/reports/checkov.json") })
    .then(() => statehouse.api(`/plans/${id}`));
  expect(plan.checks.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "checkov failed",
    "cost passed",
    "policy failed",
    "trivy failed",
  ]);
  expect(JSON.stringify(plan)).not.toContain("CANARY");

  const page = await statehouse.signIn(browser, "reviewer");
  await page.goto(url);
  const row = (name: string) => page.getByRole("article", { name, exact: true });
  await expect(row("aws_db_instance.orders")).toContainText("+60.21 USD a month");
  await expect(row('module.queue["mail"].aws_sqs_queue.this')).toContainText("Queue is not encrypted");
  await expect(page.getByRole("list", { name: "Results of policy" })).toContainText("with the password (sensitive)");
  await expect(page.getByRole("button", { name: /^Waive/ })).toHaveCount(0);
  await expectAccessible(page);
  await page.goto(changeSet.url);
  await expect(page.getByRole("region", { name: "Apps" })).toContainText(/\+82\.21 USD a month.*3 checks failed/);
});
