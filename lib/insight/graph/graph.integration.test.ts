import { afterAll, beforeAll, expect, test } from "vitest";
import { seeing, startWithEstate } from "@/e2e/harness/estate";
import type { TestRuntime } from "@/e2e/harness/runtime";
import { getAppGraph } from "./service";

let t: TestRuntime;

beforeAll(async () => {
  t = await startWithEstate();
});

afterAll(() => t.close());

test("a graph starts with its modules collapsed, and a focus follows dependencies both ways", async () => {
  const { id } = await t.app("shop-prod.tfstate");
  const { nodes, edges } = await getAppGraph(t.admin, id, {});
  expect(nodes.map((node) => [node.id, node.instances])).toContainEqual(["module.shop", 15]);
  expect(edges).toEqual([{ from: "module.shop", needs: "data.terraform_remote_state.network" }]);
  const { focus } = await getAppGraph(t.admin, id, { focus: "module.shop.aws_iam_instance_profile.web" });
  expect(focus?.neededBy.items.map((node) => node.id)).toEqual(["module.shop.aws_instance.web"]);
  expect(focus?.needs.items.map((node) => node.id)).toEqual(["module.shop.aws_iam_role.web"]);
  await expect(getAppGraph(seeing(t, "info"), id, {})).rejects.toThrow("no such app");
});
