/** `plan submit` on a folder of saved plans, beside running `show -json` on each. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@playwright/test";
import pLimit from "p-limit";
import { ADMIN_TOKEN } from "@/e2e/harness/installation";
import { createBucket, sharedMinio } from "@/e2e/harness/minio";
import { runCommand } from "@/e2e/harness/statehouse";
import { createProject } from "@/e2e/harness/terraform";
import { runProcess, tempDir, toolPath } from "@/e2e/harness/tools";
import { databases, report, time, timed, times } from "./measure";
import { start, untilIdle } from "./product";
import { scaled } from "./scenario";

const configuration = (release: string): string => `
resource "terraform_data" "service" {
  count = 12
  input = { name = "service-\${count.index}", release = count.index < 3 ? "${release}" : "1.0.0" }
}
output "services" { value = terraform_data.service[*].input.name }
`;

test("submitting a change set", async () => {
  const tofu = toolPath("tofu");
  const bucket = await createBucket(sharedMinio());
  const model = await createProject({ tool: "tofu", bucket, key: "model.tfstate" });
  model.write(configuration("1.0.0"));
  await model.apply();
  const state = Buffer.from((await model.run(["state", "pull"])).stdout);
  model.write(configuration("1.1.0"));

  const root = tempDir("set");
  const folders = Array.from({ length: scaled(200) }, (_, app) => join(root, `app-${app}`));
  await pLimit(3).map(folders, async (cwd, app) => {
    mkdirSync(cwd);
    cpSync(join(model.directory, "main.tf"), join(cwd, "main.tf"));
    const backend = readFileSync(join(model.directory, "backend.tf"), "utf8");
    writeFileSync(join(cwd, "backend.tf"), backend.replace("model.tfstate", `app-${app}.tfstate`));
    await bucket.storage.put(`app-${app}.tfstate`, state);
    await runProcess(tofu, ["init"], { cwd, env: model.env });
    await runProcess(tofu, ["plan", "-lock=false", "-out=saved.tfplan"], { cwd, env: model.env });
  });

  for (const database of databases) {
    const statehouse = await start(bucket.env, database);
    await untilIdle(statehouse);
    const baseline = await timed(() =>
      pLimit(1).map(folders, (cwd) => runProcess(tofu, ["show", "-json", "saved.tfplan"], { cwd, env: model.env })),
    );
    const env = {
      ...model.env,
      PATH: `${dirname(tofu)}:${process.env.PATH}`,
      STATEHOUSE_URL: statehouse.url,
      STATEHOUSE_TOKEN: ADMIN_TOKEN,
    };
    const taken = await timed(async () => {
      const { stdout } = await runCommand(["plan", "submit", root, "--ref", "pull/1", "--json"], { env, cwd: root });
      expect(JSON.parse(stdout).plans).toHaveLength(folders.length);
    });
    await statehouse.stop();
    report({
      work: `Submitting a change set of ${folders.length} plans`,
      database,
      measured: `${time(taken)}; \`show -json\` on each ${time(baseline)}: ${times(taken / baseline)}`,
      target: "1.5×",
      met: taken <= 1.5 * baseline,
    });
  }
});
