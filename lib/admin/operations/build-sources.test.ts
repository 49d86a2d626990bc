import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "@/scripts/dependencies.mjs";
import { sourceFiles, sourceFolders } from "@/scripts/source-digest.mjs";

test("a change to any root file that the build reads makes the build stale", () => {
  const notRead = /^(next-env\.d\.ts|(playwright|vitest)\.config\.ts)$/;
  const code = readdirSync(root).filter((name) => /\.([cm]?[jt]s|tsx)$/.test(name) && !notRead.test(name));
  expect(sourceFiles).toEqual(expect.arrayContaining(code));
});

test("the image is built from the same sources as the package", () => {
  const admitted = readFileSync(join(root, ".dockerignore"), "utf8").match(/(?<=^!).+/gm);
  expect(admitted?.sort()).toEqual([".npmrc", ...sourceFiles, ...sourceFolders].sort());
});
