// `npm run bench`. Arguments choose files by name, as in `npm run bench -- cli estate`.
import { readFileSync, rmSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import { root, runOrExit } from "./dependencies.mjs";
import { isBuilt } from "./source-digest.mjs";

if (!isBuilt()) runOrExit(process.execPath, [join(root, "scripts/build.mjs")]);
const results = join(root, "test-results/bench.md");
rmSync(results, { force: true });
process.env.BENCH_RESULTS = results;
const playwright = join(root, "node_modules/@playwright/test/cli.js");
runOrExit(process.execPath, [playwright, "test", "--config", "bench/playwright.config.ts", ...process.argv.slice(2)]);

console.log(
  `\n${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}\n`,
);
console.log(`| Work | Database | Measured | Target | Met |\n|---|---|---|---|---|\n${readFileSync(results, "utf8")}`);
