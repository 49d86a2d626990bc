import { afterAll, beforeAll, expect, test } from "vitest";
import { seeing, startWithEstate } from "@/e2e/harness/estate";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { compareApps } from "./service";

let t: TestRuntime;

beforeAll(async () => {
  t = await startWithEstate();
});

afterAll(() => t.close());

test("dev against prod leaves only the differences that someone chose", async () => {
  const pair = { a: "shop-dev.tfstate", b: "shop-prod.tfstate" };
  const { diff } = await compareApps(t.admin, pair);
  const shown = diff.changes.flatMap(({ action, address, attributes }) => {
    const name = address.replace("module.shop.", "");
    return action === "update"
      ? attributes.filter((row) => !row.noise).map((row) => `${name} ${row.label}`)
      : `${action} ${name}`;
  });
  expect(shown).toEqual([
    "aws_cloudwatch_log_group.web retention_in_days",
    "aws_dynamodb_table.orders point_in_time_recovery[0].enabled",
    "aws_instance.web[0] instance_type",
    "aws_instance.web[0] user_data",
    "create aws_instance.web[1]",
    "random_password.db keepers.rotation",
  ]);
  expect(JSON.stringify(diff)).not.toMatch(/CANARY|"digest":|⟦/);
  await expect(compareApps(seeing(t, "shop-dev"), pair)).rejects.toThrow("no such app");
});
