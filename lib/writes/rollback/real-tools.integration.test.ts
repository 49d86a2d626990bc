import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { onPostgres } from "@/e2e/harness/on-postgres";
import {
  beforePut,
  bucket,
  dynamo,
  open,
  operator,
  PASSPHRASE,
  refused,
  useInstallation,
} from "@/e2e/harness/rollbacks";
import { createProject } from "@/e2e/harness/terraform";
import { intercepted } from "./testing";

useInstallation({ lockTable: true });

const ENCRYPTION = `terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = "${PASSPHRASE}"
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
  }
}`;

describe.each(["terraform", "tofu"] as const)("with the real %s", (tool) => {
  const config = (input: string) => `resource "terraform_data" "a" { input = "${input}" }\n`;

  onPostgres(
    "plan is clean afterwards, saved plans stay stale, and the locks hold both ways",
    {
      timeout: 300_000,
    },
    async () => {
      const key = `${tool}.tfstate`;
      const project = await createProject({ tool, bucket, key, lockTable: dynamo!.lockTable });
      const saved: string[] = [];
      for (const [applied, next] of [
        ["one", "two"],
        ["two", "three"],
      ] as const) {
        project.write(config(applied));
        await project.apply();
        project.write(config(next));
        saved.push((await project.plan()).file);
      }
      const app = await open(key);
      expect((await app.preview()).warnings).toEqual([]);

      let blocked = "";
      await app.rollBack(
        {},
        beforePut(key, async () => (blocked = (await project.run(["apply", "-auto-approve"])).output)),
      );
      expect(blocked).toMatch(/Error acquiring the state lock[\s\S]*Operation: +rollback[\s\S]*operator@example.com/);
      project.write(config("one"));
      expect(await project.run(["plan", "-detailed-exitcode"])).toMatchObject({ code: 0 });
      for (const file of saved) expect((await project.run(["apply", file])).output).toContain("Saved plan is stale");

      const current = await open(key);
      const forced = intercepted(operator, async (step, call) => {
        const answer = await call();
        if (step === `acquire ${key}`)
          expect(await project.run(["force-unlock", "-force", (await app.locks())[0]!.id])).toMatchObject({ code: 0 });
        return answer;
      });
      await expect(current.rollBack({}, forced)).rejects.toMatchObject(refused("lock-lost"));

      project.write(`resource "terraform_data" "slow" {
      provisioner "local-exec" { command = "echo wait''ing; until [ -e go ]; do sleep 0.1; done" }
    }`);
      const apply = project.spawn(["apply", "-auto-approve"]);
      await apply.waitForOutput("waiting");
      const during = await current.rollBack().catch((error) => error);
      project.write("", "go");
      expect(await apply.finished).toMatchObject({ code: 0 });
      expect(during).toMatchObject(refused("locked"));
    },
  );
});

onPostgres("OpenTofu reads its encrypted state after a rollback", { timeout: 300_000 }, async () => {
  const project = await createProject({ tool: "tofu", bucket, key: "encrypted.tfstate" });
  const config = (input: string) => `resource "terraform_data" "a" { input = "${input}" }\n${ENCRYPTION}`;
  for (const input of ["one", "two"]) {
    project.write(config(input));
    await project.apply();
  }
  const app = await open("encrypted.tfstate");
  await app.rollBack();
  expect(JSON.parse(await app.text())).toHaveProperty("encrypted_data");
  project.write(config("one"));
  expect(await project.run(["plan", "-detailed-exitcode"])).toMatchObject({ code: 0 });
});

describe.each([
  ["terraform", "plain"],
  ["tofu", "encrypted"],
] as const)("restoring some resources with the real %s, %s", (tool, kind) => {
  onPostgres("leaves a clean plan, and refuses what has only moved", { timeout: 300_000 }, async () => {
    const key = `part-${tool}.tfstate`;
    const project = await createProject({ tool, bucket, key, lockTable: dynamo!.lockTable });
    const lost = `module "m" {
        source   = "./m"
        for_each = toset(["x.y"])
      }
      resource "terraform_data" "each" {
        for_each = toset(["a\\",b", "c[0]"])
        input    = sensitive(12345678901234567890123)
      }`;
    const config = (input: string, name: string, more = "") => `${kind === "encrypted" ? ENCRYPTION : ""}
      ${lost}
      resource "terraform_data" "${name}" {}
      resource "terraform_data" "kept" { input = "${input}" }
      output "kept" { value = terraform_data.kept.output }
      ${more}`;
    mkdirSync(join(project.directory, "m"));
    project.write('resource "terraform_data" "inner" { count = 2 }', "m/main.tf");
    project.write(config("one", "old"));
    await project.run(["init"]);
    await project.apply();
    const addresses = ["module.m", 'terraform_data.each["a\\",b"]'];
    expect(await project.run(["state", "rm", ...addresses])).toMatchObject({ code: 0 });
    project.write(config("two", "new", "moved {\n from = terraform_data.old\n to = terraform_data.new\n}"));
    await project.apply(...["kept", "old", "new"].map((name) => `-target=terraform_data.${name}`));

    const app = await open(key);
    await expect(app.rollBack({ addresses: ["terraform_data.old"] })).rejects.toMatchObject(refused("same-object"));
    expect(await app.rollBack({ addresses })).toMatchObject({ restoredCount: 3 });
    expect("encrypted_data" in JSON.parse(await app.text())).toBe(kind === "encrypted");
    expect(await project.run(["plan", "-detailed-exitcode"])).toMatchObject({ code: 0 });
  });
});
