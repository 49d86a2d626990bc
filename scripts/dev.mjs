// Next.js reloads pages and routes itself. This restarts the process when the code that runs outside it changes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { ensureDependencies, root } from "./dependencies.mjs";

ensureDependencies();
const { context } = await import("esbuild");
const { bundleClient, bundleOptions, copyDemoSamples, copyRuntimeFiles } = await import("./bundle.mjs");

const outdir = join(root, ".tools/dev");
const args = process.argv.length > 2 ? process.argv.slice(2) : ["serve"];
let server;

async function stopServer() {
  if (!server || server.exitCode !== null || server.signalCode !== null) return;
  server.kill("SIGTERM");
  await once(server, "exit");
}

async function restart({ errors }) {
  if (errors.length > 0) return;
  await stopServer();
  await bundleClient(outdir);
  copyRuntimeFiles(outdir);
  server = spawn(process.execPath, [join(outdir, "statehouse.js"), ...args], {
    stdio: "inherit",
    env: { ...process.env, STATEHOUSE_DEV_ROOT: root },
  });
}

copyDemoSamples(outdir);
const watcher = await context({
  ...bundleOptions(outdir),
  plugins: [{ name: "restart", setup: (build) => build.onEnd(restart) }],
});
await watcher.watch();
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, async () => {
    await watcher.dispose();
    await stopServer();
    process.exit(0);
  });
}
