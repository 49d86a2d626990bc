import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root } from "./dependencies.mjs";

export const sourceFolders = ["app", "components", "lib", "public", "scripts", "fixtures/estate"];
export const sourceFiles = [
  "instrumentation-client.ts",
  "next.config.js",
  "package.json",
  "package-lock.json",
  "postcss.config.mjs",
  "tsconfig.json",
];

export const digestFile = join(root, "dist/source-digest");

/** Of everything a build is made from. Times would not do: a checkout or a copy changes them. */
export function sourceDigest() {
  const paths = sourceFolders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !/\.test\.tsx?$/.test(entry.name))
    .map((entry) => relative(root, join(entry.parentPath, entry.name)));
  const hash = createHash("sha256");
  for (const path of [...sourceFiles, ...paths.sort()]) hash.update(path).update(readFileSync(join(root, path)));
  return hash.digest("hex");
}

export function isBuilt() {
  return existsSync(digestFile) && readFileSync(digestFile, "utf8") === sourceDigest();
}
