/** A runner that has only Node and no secret, and an operator who applies under their own name. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { issueCiTokens, REPOSITORY_ID } from "./harness/forges/ci-issuer";
import { github } from "./harness/forges/github";
import { headOf, type StandIn, startStandIn } from "./harness/forges/stand-in";
import { createBucket } from "./harness/minio";
import { expectAccessible, runCommand, type Statehouse, startStatehouse } from "./harness/statehouse";
import { createProject } from "./harness/terraform";
import { type Env, hasTools, runProcess, startProcess, tempDir } from "./harness/tools";

test.skip(!hasTools("minio", "tofu"), "needs MinIO and OpenTofu");

let statehouse: Statehouse;
let forge: StandIn;

test.afterAll(async () => {
  await statehouse?.stop();
  forge?.close();
});

async function downloadClient(): Promise<string> {
  const cwd = tempDir("runner");
  for (const name of ["statehouse.mjs", "statehouse.mjs.sha256"]) {
    const response = await statehouse.fetch(`/api/client/${name}`, { token: null });
    writeFileSync(join(cwd, name), Buffer.from(await response.arrayBuffer()));
  }
  await runProcess("sha256sum", ["-c", "statehouse.mjs.sha256"], { cwd });
  return join(cwd, "statehouse.mjs");
}

test("the downloaded client submits with no secret, and applies with a personal token", async ({ browser }) => {
  const bucket = await createBucket();
  [statehouse, forge] = await Promise.all([startStatehouse(bucket.env), startStandIn(github)]);
  const issuer = issueCiTokens(forge);
  await statehouse.api("/forges", { body: forge.connection });
  await statehouse.api("/approval-rules", { body: { pattern: "*", vouchedAuthor: true } });

  const admin = await statehouse.signIn(browser, "admin");
  await admin.goto("/settings/ci");
  await admin.getByRole("button", { name: "Trust a repository" }).click();
  await admin.getByLabel("Issuer").fill(issuer.trust.issuer);
  await admin.getByLabel("Repository id").fill(REPOSITORY_ID);
  await admin.getByLabel("Name", { exact: true }).fill("acme/infra");
  await admin.getByLabel("Apps", { exact: true }).fill("shop");
  await expectAccessible(admin);
  await admin.getByRole("button", { name: "Save" }).click();
  await expect(admin.getByRole("list", { name: "Trusted repositories" })).toContainText("only from refs/heads/main");

  const client = await downloadClient();
  expect(readFileSync(client).length).toBeLessThan(2_000_000);
  const project = await createProject({ tool: "tofu", bucket, key: "shop.tfstate" });
  const run = (env: Env, ...args: string[]) =>
    startProcess(process.execPath, [client, ...args], {
      cwd: project.directory,
      env: { ...project.env, STATEHOUSE_URL: statehouse.url, ...env },
    }).finished;
  expect((await run({}, "--version")).stdout).toBe((await runCommand(["--version"])).stdout);
  project.write('resource "terraform_data" "a" { input = "one" }');
  const { file, json } = await project.plan();
  project.write(json, "plan.json");
  expect((await run({}, "show", "plan.json")).stdout).toContain("terraform_data.a");

  const pull = forge.open();
  const job = issuer.runner({ ref: `refs/pull/${pull.number}/merge`, event: "pull_request" });
  const submitted = await run(job, "plan", "submit", file, "--json", "--ref=pull/1", `--commit=${headOf(pull)}`);
  expect(submitted.code, submitted.output).toBe(0);
  const { id } = JSON.parse(submitted.stdout);
  await admin.goto(`/plans/${id}`);
  await expect(admin.getByText("Vouched for by").first()).toBeVisible();
  await expect(
    await admin.request.post(`/api/v1/plans/${id}/reviews`, { data: { revision: 1, verdict: "approve" } }),
  ).toBeOK();
  expect((await run(job, "plan", "apply", file)).output).toContain("may apply only from refs/heads/main");

  const operator = await statehouse.signIn(browser, "operator");
  await operator.goto("/account");
  await operator.getByRole("button", { name: "New token" }).click();
  await operator.getByLabel("Name").fill("laptop");
  await operator.getByRole("button", { name: "Create token" }).click();
  const own = { STATEHOUSE_TOKEN: (await operator.getByText(/^sth_/).textContent())! };
  await operator.getByRole("button", { name: "Done" }).click();
  const applied = await run(own, "plan", "apply", file);
  expect(applied.code, applied.output).toBe(0);
  expect((await statehouse.api("/audit?action=plan.applied")).items).toMatchObject([{ actor: "operator@example.com" }]);

  await operator.getByRole("button", { name: "Revoke laptop" }).click();
  await operator.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(operator.getByText("Revoked")).toBeVisible();
  expect((await run(own, "plan", "wait", file)).stderr).toContain("did not accept STATEHOUSE_TOKEN");
});
