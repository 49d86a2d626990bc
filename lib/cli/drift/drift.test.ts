import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { hasTools, toolPath } from "@/e2e/harness/tools";
import { fromEnvironment, lifecyclesIn } from "./from-file";

test("the source tells what is ignored, and which blocks are dynamic", () => {
  const file = (module, name, text) => ({ module, name, bytes: Buffer.from(text) });
  const root = `
    module "db" { source = "./db" }
    resource "a" "plain" { n = 1 }
    resource "a" "some" {
      dynamic "rule" {
        for_each = var.rules
        content {}
      }
      lifecycle { ignore_changes = [size, tags["a.b"], disk[0].iops] }
    }`;
  const inner = JSON.stringify({ resource: { a: { all: { lifecycle: { ignore_changes: "all" } } } } });
  expect(lifecyclesIn([file("", "main.tf", root), file("db", "main.tf.json", inner)])).toEqual({
    "a.some": { ignored: [["size"], ["tags", "a.b"], ["disk", "0", "iops"]], dynamic: ["rule"] },
    "module.db.a.all": { ignored: [[]], dynamic: [] },
  });
});

test("a job's variables may say that it does not refresh", () => {
  const said = ["-refresh=false", "-no-color --refresh=false", "-refresh=true", "-refresh-only"];
  expect(said.map((options) => fromEnvironment({ TF_CLI_ARGS_plan: options }).refreshed)).toEqual([
    false,
    false,
    undefined,
    undefined,
  ]);
});

const recipes = Array.from(
  readFileSync("docs/guides/drift.md", "utf8").matchAll(/```yaml\n([^`]*)```/g),
  ([, text]) => text,
);

test("each documented recipe is YAML that runs on a schedule", () => {
  expect(recipes).toHaveLength(3);
  for (const recipe of recipes)
    expect(JSON.stringify(parse(recipe))).toMatch(/schedule.*sha256sum -c.*drift submit stacks/);
});

test.skipIf(!hasTools("actionlint"))("actionlint finds no fault in the GitHub recipe", () => {
  const { status, stdout } = spawnSync(toolPath("actionlint"), ["-"], { input: recipes[0], encoding: "utf8" });
  expect([status, stdout]).toEqual([0, ""]);
});
