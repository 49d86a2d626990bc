import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { createBucket } from "./harness/minio";
import { expectAccessible, startStatehouse } from "./harness/statehouse";
import { createProject } from "./harness/terraform";
import { tempDir } from "./harness/tools";

const block = (name, input) => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;

test("a resource that `state mv` took to another app is moved in both, and blame follows it", async ({ browser }) => {
  const bucket = await createBucket();
  const house = await startStatehouse(bucket.env);
  try {
    const shop = await createProject({ tool: "tofu", bucket, key: "shop.tfstate" });
    const network = await createProject({ tool: "terraform", bucket, key: "network.tfstate" });
    shop.write(block("vpc", "10.0.0.0/16") + block("web", "small"));
    await shop.apply();
    const [from, to] = ["from", "to"].map((name) => join(tempDir(), `${name}.tfstate`));
    writeFileSync(from, (await shop.run(["state", "pull"])).stdout);
    const local = await createProject({ tool: "tofu" });
    await local.run(["state", "mv", `-state=${from}`, `-state-out=${to}`, "terraform_data.vpc", "terraform_data.main"]);
    await network.run(["state", "push", to]);
    await shop.run(["state", "push", from]);
    await house.sync();

    const page = await house.signIn(browser, "viewer", "viewer");
    const versions = page.getByRole("list", { name: "Versions" });
    await page.goto(`/apps/${await house.appId("network.tfstate")}/history`);
    await expect(versions).toContainText("1 moved from shop");
    await page.goto(`/apps/${await house.appId("shop.tfstate")}/history`);
    await expect(versions).toContainText("1 moved to network");
    await versions.getByRole("link", { name: "See changes" }).click();
    await expect(page.getByText("1 resource moved to network")).toBeVisible();
    await expectAccessible(page);
    await page.locator("a[href*='resource?resource=terraform_data.main']").click();
    await expect(page.getByRole("list", { name: "Changes" })).toContainText(
      "From terraform_data.vpc in shop to terraform_data.main in network",
    );
    await expect(page.getByRole("region", { name: /^Last set by/ })).toContainText(/of shop.*10\.0\.0\.0\/16/);
    await expectAccessible(page);
  } finally {
    await house.stop();
  }
});
