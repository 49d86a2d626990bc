import { expect, test } from "vitest";
import { s3Layout } from "./layout";

const source = (prefix = "", ...more: string[]) => s3Layout({ prefix, workspacePrefixes: ["env:", ...more] });

test.each([
  ["shop.tfstate", source(), "shop", "default"],
  ["shop", source(), "shop", "default"],
  ["terraform.tfstate", source(), "terraform", "default"],
  ["team/shop/terraform.tfstate", source(), "team/shop", "default"],
  ["env:/staging/shop.tfstate", source(), "shop", "staging"],
  ["env:/staging/team/shop.tfstate", source("team/"), "shop", "staging"],
  ["team/env:/staging/shop.tfstate", source("team/"), "shop", "staging"],
  ["ws/x/dev/shop", source("", "ws/x"), "shop", "dev"],
  ["team/ws/dev/team/shop", source("team/", "team/ws"), "shop", "dev"],
  ["dev/shop", source("", ""), "shop", "dev"],
  ["env:/shop", source(), "env:/shop", "default"],
])("%s is named after its path and workspace", (key, layout, name, workspace) => {
  expect(layout.nameOf(key)).toEqual({ name, workspace });
});

test("a prefix includes its apps' workspaces at the bucket's root, and no one else's", () => {
  expect(source().prefixes).toEqual([""]);
  expect(source("team/").prefixes).toEqual(["team/", "env:/"]);
  expect(source("team/").includes("env:/dev/team/shop")).toBe(true);
  expect(source("team/").includes("env:/dev/team2/shop")).toBe(false);
});

test("locks, backups and Statehouse's own objects are never apps", () => {
  const never = [
    "a.tfstate.tflock",
    "a.tfstate.backup",
    "a.tfstate.1700000000.backup",
    "a.tfstate.20260101",
    "a.bak",
    "dir/",
    "x/.terraform/terraform.tfstate",
    ".statehouse/refused/a.tfstate",
  ];
  expect(never.filter((key) => source().isState(key) !== "no")).toEqual([]);
  expect(["a.tfstate", "a", "a.tfstate.gz", "a.tfstate.d/dev/terraform.tfstate"].map(source().isState)).toEqual([
    "yes",
    "maybe",
    "maybe",
    "yes",
  ]);
});
