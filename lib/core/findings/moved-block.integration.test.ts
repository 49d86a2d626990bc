import { describe, expect, test } from "vitest";
import { createProject } from "@/e2e/harness/terraform";
import { hasTools } from "@/e2e/harness/tools";
import { planFrom } from "@/lib/core/diff/testing";
import { assessPlan } from "./findings";

const BEFORE = `
resource "terraform_data" "db" { input = "orders" }
resource "terraform_data" "cache" { input = "sessions" }
resource "terraform_data" "web" {
  count = 2
  input = ["blue", "say \\"green\\""][count.index]
}`;

const AFTER = `
resource "terraform_data" "database" { input = "orders" }
module "store" { source = "./store" }
resource "terraform_data" "web" {
  for_each = toset(["say \\"green\\"", "blue"])
  input    = each.key
}`;

describe.skipIf(!hasTools("terraform", "tofu"))("the suggested moved blocks", () => {
  test.each(["terraform", "tofu"])("leave %s with nothing to destroy", { timeout: 120_000 }, async (tool) => {
    const project = await createProject({ tool });
    const plan = async () => assessPlan(planFrom(JSON.parse((await project.plan()).json)));
    project.write(BEFORE);
    await project.apply();
    project.write('resource "terraform_data" "cache" { input = "sessions" }', "store/main.tf");
    project.write(AFTER);

    const careless = await plan();
    expect(careless.counts).toMatchObject({ add: 4, destroy: 4 });
    project.write(careless.findings.map(({ snippet }) => snippet).join("\n"), "moved.tf");

    const careful = await plan();
    expect(careful.counts).toMatchObject({ add: 0, change: 0, destroy: 0 });
    expect(careful.changes.map(({ action }) => action)).toEqual(["move", "move", "move", "move"]);
  });
});
