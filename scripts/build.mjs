// Builds dist/: the command, its worker threads, the one-file client and, unless given --cli, the web app.

import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureDependencies, root, runOrExit } from "./dependencies.mjs";
import { bundledFolders, noticesOf } from "./notices.mjs";
import { digestFile, sourceDigest } from "./source-digest.mjs";

ensureDependencies();
const { build } = await import("esbuild");
const { bundleClient, bundleOptions, copyDemoSamples, copyRuntimeFiles } = await import("./bundle.mjs");

const dist = join(root, "dist");
const web = join(dist, "web");
const withWeb = !process.argv.includes("--cli");
const digest = sourceDigest();

/** Next.js copies a developer's .env files into its output, and they must not be shipped. */
const LEFT_OUT = /node_modules[\\/](sharp|@img)$|\.map$|\.nft\.json$|standalone[\\/]\.env[^\\/]*$/;

/** npm pack drops symbolic links, and Turbopack reaches some packages through them. */
function copyFollowingLinks(from, to) {
  if (LEFT_OUT.test(from)) return;
  if (!statSync(from).isDirectory()) return cpSync(from, to, { dereference: true });
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) copyFollowingLinks(join(from, name), join(to, name));
}

/** Next.js notes the folder it was built in, and never looks there again. Its own server is not used. */
function forgetBuildFolder() {
  const manifest = join(web, ".next/required-server-files.json");
  const neutral = (_key, value) =>
    typeof value === "string" && value.startsWith(root) ? `/statehouse${value.slice(root.length)}` : value;
  writeFileSync(manifest, JSON.stringify(JSON.parse(readFileSync(manifest, "utf8"), neutral)));
  rmSync(join(web, "server.js"), { force: true });
}

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name !== "web") rmSync(join(dist, name), { recursive: true });
await build(bundleOptions(dist));
chmodSync(join(dist, "statehouse.js"), 0o755);
await bundleClient(dist);
copyRuntimeFiles(dist);
copyDemoSamples(dist);
writeFileSync(join(dist, "NOTICES.txt"), noticesOf(bundledFolders()));

if (withWeb) {
  runOrExit(process.execPath, [join(root, "node_modules/next/dist/bin/next"), "build"]);
  rmSync(web, { recursive: true, force: true });
  copyFollowingLinks(join(root, ".next/standalone"), web);
  copyFollowingLinks(join(root, ".next/static"), join(web, ".next/static"));
  copyFollowingLinks(join(root, "public"), join(web, "public"));
  forgetBuildFolder();
  writeFileSync(digestFile, digest);
}
