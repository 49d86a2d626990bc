// Builds dist/: the command, its worker threads and, unless given --cli, the web app.
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureDependencies, root, runOrExit } from "./dependencies.mjs";
import { digestFile, sourceDigest } from "./source-digest.mjs";

ensureDependencies();
const { build } = await import("esbuild");
const { bundleOptions, copyDemoEstate, copyMigrations } = await import("./bundle.mjs");

const dist = join(root, "dist");
const web = join(dist, "web");
const withWeb = !process.argv.includes("--cli");
const digest = sourceDigest();

/** npm pack drops symbolic links, and Turbopack reaches some packages through them. */
function copyFollowingLinks(from, to) {
  if (/node_modules[\\/](sharp|@img)$|\.map$|\.nft\.json$/.test(from)) return;
  if (!statSync(from).isDirectory()) return cpSync(from, to, { dereference: true });
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) copyFollowingLinks(join(from, name), join(to, name));
}

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name !== "web") rmSync(join(dist, name), { recursive: true });
await build(bundleOptions(dist));
chmodSync(join(dist, "statehouse.js"), 0o755);
copyMigrations(dist);
copyDemoEstate(dist);

if (withWeb) {
  runOrExit(process.execPath, [join(root, "node_modules/next/dist/bin/next"), "build"]);
  rmSync(web, { recursive: true, force: true });
  copyFollowingLinks(join(root, ".next/standalone"), web);
  copyFollowingLinks(join(root, ".next/static"), join(web, ".next/static"));
  if (existsSync(join(root, "public"))) copyFollowingLinks(join(root, "public"), join(web, "public"));
  writeFileSync(digestFile, digest);
}
