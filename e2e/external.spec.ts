import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "@playwright/test";
import { startGcs } from "./harness/gcs";
import { ADMIN_TOKEN, projectRoot } from "./harness/installation";
import { expectAccessible, startStatehouse } from "./harness/statehouse";
import { createProject } from "./harness/terraform";
import { hasTools, startProcess } from "./harness/tools";

test.skip(!hasTools("terraform", "tofu"), "needs Terraform and OpenTofu");

const CLIENT = join(projectRoot, "dist/client/statehouse.mjs");

test("a pull request with a gcs stack and a local one is gated, and only the first is called verified", async ({
  browser,
}) => {
  const gcs = await startGcs();
  const bucket = gcs.createBucket();
  // A key, so that the built server has to load Google's library.
  const GOOGLE_CREDENTIALS = JSON.stringify({
    type: "service_account",
    client_email: "statehouse@example.com",
    private_key: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    }),
    token_uri: `${gcs.url}/token`,
  });
  const statehouse = await startStatehouse({ ...bucket.env, GOOGLE_OAUTH_ACCESS_TOKEN: "", GOOGLE_CREDENTIALS });
  try {
    expect(readFileSync(CLIENT, "utf8")).not.toContain("oauth2.googleapis.com");
    const [watched, local] = [await createProject({ tool: "terraform" }), await createProject({ tool: "tofu" })];
    const resource = 'resource "terraform_data" "a" { input = 1 }\n';
    const env = { ...bucket.cliEnv, STATEHOUSE_URL: statehouse.url, STATEHOUSE_TOKEN: ADMIN_TOKEN };
    Object.assign(watched.env, bucket.cliEnv);
    watched.write(`${resource}terraform {\nbackend "gcs" {\nbucket = "${bucket.name}"\nprefix = "shop"\n}\n}`);
    local.write(resource);
    const files = (await Promise.all([watched.plan(), local.plan()])).map(({ file }) => file);
    const gate = (...args: string[]) =>
      startProcess(process.execPath, [CLIENT, "plan", ...args, ...files], { env, cwd: local.directory }).finished;

    const submitted = await gate("submit", "--complete", "--ref", "pull/1", "--json");
    expect(submitted.code, submitted.stderr).toBe(0);
    expect(submitted.stderr).toContain("cannot read the local backend");
    const set = JSON.parse(submitted.stdout);
    const page = await statehouse.signIn(browser, "reviewer");
    await page.goto(`/change-sets/${set.id}`);
    const label = `${basename(local.directory)} [external state]`;
    const row = (name: string) =>
      page.getByRole("region", { name: "Apps" }).getByRole("listitem").filter({ hasText: name });
    await expect(row(label)).toContainText("The result will not be checked");
    const plans = set.plans.map(({ id, revision }) => ({ id, revision }));
    await expect(
      await page.request.post(`/api/v1/change-sets/${set.id}/reviews`, { data: { verdict: "approve", plans } }),
    ).toBeOK();
    const applied = await gate("apply");
    expect(applied.code, applied.output).toBe(0);

    await expect(row(label)).toContainText("Not verified");
    await expect(page.getByText("so what was applied is not verified")).toBeVisible();
    await page.goto(`/apps/${set.plans.find(({ app }) => app.source === "external").app.id}/history`);
    await expect(page.getByText("Statehouse cannot read this app's state")).toBeVisible();
    await expectAccessible(page);
    await statehouse.sync();
    await page.goto("/audit/report");
    await expect(page.getByRole("row", { name: label })).toContainText(
      /plan file only.*Applied, not verified.*reviewer@/,
    );
    await expect(page.getByText("cannot read the state of 1 app")).toBeVisible();
    await expect(page.getByRole("row", { name: /shop.*Applied as approved/ })).toBeVisible();
  } finally {
    await statehouse.stop();
    gcs.stop();
  }
});
