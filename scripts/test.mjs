// `npm test`: installs what is missing, then runs every check.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { ensureDependencies, root } from "./dependencies.mjs";
import { ensureTools, howToGet } from "./tools.mjs";

const reports = mkdtempSync(join(tmpdir(), "statehouse-reports-"));
process.on("exit", () => rmSync(reports, { recursive: true, force: true }));
const vitestReport = join(reports, "vitest.json");
const playwrightReport = join(reports, "playwright.json");
const outcomes = [];

function step(title, command, args) {
  console.log(`\n── ${title}`);
  const started = Date.now();
  const { status, signal, error } = spawnSync(command, args, {
    cwd: root,
    stdio: "inherit",
    shell: process.platform === "win32",
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1", PLAYWRIGHT_JSON_OUTPUT_FILE: playwrightReport },
  });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (signal === "SIGINT" || status === 130) process.exit(130);
  outcomes.push({ title, passed: status === 0, seconds: Math.round((Date.now() - started) / 1000) });
  return status === 0;
}

function installed(name) {
  return join(root, "node_modules", ".bin", name);
}

function readReport(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

function filesWithSkips() {
  const skips = (suite) =>
    suite.specs.some((spec) => spec.tests.some((test) => test.status === "skipped")) || suite.suites?.some(skips);
  const inVitest = (readReport(vitestReport).testResults ?? [])
    .filter((file) => file.assertionResults.some((test) => test.status === "skipped"))
    .map((file) => relative(root, file.name));
  const inPlaywright = (readReport(playwrightReport).suites ?? []).filter(skips).map((suite) => `e2e/${suite.file}`);
  return [...new Set([...inVitest, ...inPlaywright])].sort();
}

function printMissing(names) {
  for (const name of names) console.log(`${name} is missing. ${howToGet(name)}`);
}

ensureDependencies();
const missing = ensureTools();
if (missing.length > 0 && process.env.CI === "true") {
  printMissing(missing);
  console.log("With CI=true, a suite that cannot run is a failure.");
  process.exit(1);
}
const hasPostgres = !missing.includes("postgres");
const hasChromium = !missing.includes("chromium");

step("Lint", "npm", ["run", "--silent", "lint"]);
step("Types", "npm", ["run", "--silent", "types"]);
if (step("Build", "npm", ["run", "--silent", "build"])) {
  step("Unit and integration tests", installed("vitest"), [
    "run",
    ...(hasPostgres ? [] : ["--project=unit", "--project=embedded"]),
    "--reporter=default",
    "--reporter=json",
    `--outputFile.json=${vitestReport}`,
  ]);
  if (hasChromium) step("Browser tests", installed("playwright"), ["test", "--reporter=list,json"]);
}

console.log("\n── Summary");
for (const { title, passed, seconds } of outcomes)
  console.log(`${passed ? "passed" : "FAILED"}  ${title} (${seconds} s)`);
if (missing.length > 0) {
  if (!hasPostgres) console.log("skipped The integration tests on PostgreSQL");
  if (!hasChromium) console.log("skipped Browser tests");
  for (const file of filesWithSkips()) console.log(`skipped Tests in ${file}`);
  printMissing(missing);
}
process.exit(outcomes.every((outcome) => outcome.passed) ? 0 : 1);
