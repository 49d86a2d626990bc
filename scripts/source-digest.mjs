import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root } from "./dependencies.mjs";

export const sourceFolders = ["app", "components", "lib", "public", "scripts", "fixtures/demo", "fixtures/estate"];
export const sourceFiles = [
  "instrumentation-client.ts",
  "next.config.js",
  "package.json",
  "package-lock.json",
  "postcss.config.mjs",
  "tsconfig.json",
];

export const digestFile = join(root, "dist/source-digest");

function digestOf(folders, files = []) {
  const paths = folders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !/\.test\.tsx?$/.test(entry.name))
    .map((entry) => relative(root, join(entry.parentPath, entry.name)));
  const hash = createHash("sha256");
  for (const path of [...files, ...paths.sort()]) hash.update(path).update(readFileSync(join(root, path)));
  return hash.digest("hex");
}

/** Of everything a build is made from. Times would not do: a checkout or a copy changes them. */
export function sourceDigest() {
  return digestOf(sourceFolders, sourceFiles);
}

/** All that decides what is masked. An installation masks again whenever a build changes any of it. */
export const maskingFolders = ["secrets", "providers", "source", "terraform", "text", "lists", "types"].map(
  (name) => `lib/core/${name}`,
);

export function maskingDigest() {
  return digestOf(maskingFolders);
}

export function isBuilt() {
  return existsSync(digestFile) && readFileSync(digestFile, "utf8") === sourceDigest();
}
