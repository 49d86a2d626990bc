import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..");

/** Runs a command in the project's root, and ends this process if it fails. */
export function runOrExit(command, args, stdio = "inherit") {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    stdio,
    shell: process.platform === "win32" && command === "npm",
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1" },
  });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function readManifest(folder) {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

/** Every version in package.json is exact, so comparing them is enough. */
export function ensureDependencies() {
  const { dependencies, devDependencies } = readManifest(root);
  const wanted = Object.entries({ ...dependencies, ...devDependencies });
  if (wanted.every(([name, version]) => readManifest(join(root, "node_modules", name)).version === version)) return;
  console.log("Installing packages…");
  // The last two undo what an outer npm command passes down.
  runOrExit("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-global", "--no-dry-run"]);
}
