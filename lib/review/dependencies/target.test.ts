import { expect, test } from "vitest";
import { targetOf } from "./target";

test("a target's key follows its workspace, its prefix and the HTTP backend's address", () => {
  const config = { bucket: "b", key: "net.tfstate" };
  expect(targetOf({ backend: "s3", config, workspace: "qa" }).key).toBe("env:/qa/net.tfstate");
  expect(targetOf({ backend: "s3", config: { ...config, workspace_key_prefix: "w" }, workspace: "qa" }).key).toBe(
    "w/qa/net.tfstate",
  );
  expect(targetOf({ backend: "s3", "config.key": "old.tfstate", environment: "default" }).key).toBe("old.tfstate");
  expect(targetOf({ backend: "http", config: { address: "http://127.0.0.1/api/backend/team/net?x" } }).key).toBe(
    "team/net",
  );
  expect(targetOf({ backend: "remote", config: { organization: "o" } }).key).toBeUndefined();
});
