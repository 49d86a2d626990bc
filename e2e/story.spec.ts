/** The main job, from a first start to an approved plan, on real OpenTofu and MinIO. */
import { expect, test } from "@playwright/test";
import { PASSWORD } from "./harness/installation";
import { createBucket, createUser, READ_ONLY, sharedMinio } from "./harness/minio";
import { expectAccessible, type Statehouse, startStatehouse } from "./harness/statehouse";
import { createProject } from "./harness/terraform";
import { hasTools } from "./harness/tools";

test.skip(!hasTools("minio", "mc", "tofu"), "needs MinIO and OpenTofu");

const configuration = (size: string, queues: string[]) => `
resource "terraform_data" "web" {
  input = { size = "${size}", ports = [80, 443], password = sensitive("hunter2-${size}-Secret") }
}
resource "terraform_data" "queue" {
  for_each = toset(${JSON.stringify(queues)})
  input    = each.key
}
output "size" { value = "${size}" }
`;

let statehouse: Statehouse;
test.afterEach(() => statehouse.stop());

for (const database of ["embedded", "postgres"] as const) {
  test(`three applies appear, compare, and the next plan is reviewed, on the ${database} database`, async ({
    browser,
    page,
  }) => {
    test.skip(database === "postgres" && !hasTools("postgres"), "needs PostgreSQL");
    const bucket = await createBucket(sharedMinio());
    statehouse = await startStatehouse(bucket.as(await createUser(sharedMinio(), READ_ONLY)).env, { database });
    const tab = (name: string) => page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name });
    const change = (address: string) => page.getByRole("article", { name: address, exact: true });

    await test.step("the printed link creates the admin", async () => {
      await statehouse.process.waitForOutput("works once");
      await statehouse.process.waitForOutput(/\n {2}http\S+\n/);
      await page.goto(/\n {2}(http\S+)\n/.exec(statehouse.process.output())![1]!);
      await page.getByLabel("Name").fill("Admin");
      await page.getByLabel("Email").fill("admin@example.com");
      for (const field of await page.locator("input[type=password]").all()) await field.fill(PASSWORD);
      await page.locator("button[type=submit]").click();
      await expect(page.getByRole("heading", { name: "Apps", exact: true })).toBeVisible();
    });

    const project = await createProject({ tool: "tofu", bucket, key: "shop.tfstate" });
    await test.step("the app appears without a reload", async () => {
      for (const [size, queues] of [
        ["small", ["orders"]],
        ["medium", ["orders", "mail"]],
        ["large", ["mail"]],
      ] as const) {
        project.write(configuration(size, [...queues]));
        await project.apply();
      }
      await expect(
        page.getByRole("row", { name: /shop/ }).getByRole("img", { name: "0 added, 1 changed, 1 removed" }),
      ).toBeVisible();
      await page.getByRole("link", { name: "shop", exact: true }).click();
    });

    await test.step("its resources are the last apply's", async () => {
      const tree = page.getByRole("navigation", { name: "Resources" });
      await expect(tree.getByRole("button")).toHaveText(['terraform_data.queue["mail"]', "terraform_data.web"]);
      await tree.getByRole("button", { name: "terraform_data.web" }).click();
      await expect(change("terraform_data.web")).toContainText('"large"');
      expect(await page.content()).not.toContain("hunter2");
      await expectAccessible(page);
    });

    await test.step("any two versions compare", async () => {
      await tab("History").click();
      const rows = page.getByRole("list", { name: "Versions" }).getByRole("listitem");
      await expect(rows).toHaveCount(3);
      await expect(rows.first()).toContainText("apply");
      await expect(page.getByText("what the client wrote in Terraform’s lock")).toHaveCount(1);
      await expectAccessible(page);
      await rows.first().getByRole("checkbox").check();
      await rows.last().getByRole("checkbox").check();
      await page.getByRole("link", { name: "Compare", exact: true }).click();
      await expect(change("terraform_data.web")).toContainText(/small.*large/s);
      await expect(change('terraform_data.queue["mail"]')).toBeVisible();
      await expect(change('terraform_data.queue["orders"]')).toBeVisible();
      expect(await page.content()).not.toMatch(/hunter2|"medium"/);
    });

    await test.step("its next plan is uploaded, and its author cannot approve it", async () => {
      project.write(configuration("huge", ["mail"]));
      const { json } = await project.plan();
      await tab("Plans").click();
      await page.getByRole("button", { name: "Upload a plan" }).first().click();
      await page
        .locator("input[type=file]")
        .setInputFiles({ name: "plan.json", mimeType: "application/json", buffer: Buffer.from(json) });
      await page.getByLabel("Title", { exact: true }).fill("Grow the web tier");
      await page.getByRole("button", { name: "Submit for review" }).click();
      await expect(change("terraform_data.web")).toContainText("huge");
      const refused = await page.request.post(`${page.url().replace("/plans/", "/api/v1/plans/")}/reviews`, {
        data: { revision: 1, verdict: "approve" },
      });
      expect(refused.status()).toBe(403);
    });

    await test.step("a second person comments on a resource and approves", async () => {
      const reviewer = await statehouse.signIn(browser, "reviewer");
      await reviewer.goto("/");
      await reviewer.getByRole("link", { name: "Grow the web tier" }).click();
      await reviewer.getByRole("button", { name: "Comment on terraform_data.web" }).click();
      await reviewer.keyboard.type("Is **huge** enough?");
      await reviewer.keyboard.press("Control+Enter");
      await reviewer.getByRole("region", { name: "Your review" }).getByRole("button", { name: "Approve" }).click();
      await reviewer.getByRole("button", { name: "Approve revision 1" }).click();
      await expect(page.getByRole("status", { name: "Standing" })).toContainText("Approved by reviewer");
      await expect(page.getByText("Is huge enough?").first()).toBeVisible();
      expect((await statehouse.api("/plans")).items[0].status).toBe("approved");
    });

    await test.step("the audit page shows each act", async () => {
      await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Audit" }).click();
      const log = page.getByRole("main");
      for (const act of [
        /admin@example.com\s*submitted Grow the web tier for shop/,
        /admin@example.com\s*was refused when trying to approve/,
        /reviewer@example.com\s*signed in/,
        /reviewer@example.com\s*commented on Grow the web tier/,
        /reviewer@example.com\s*approved Grow the web tier/,
      ])
        await expect(log).toContainText(act);
      await expect(log.getByText(/written to/)).toHaveCount(3);
      await expectAccessible(page);
    });
  });
}
