import { defineConfig } from "@playwright/test";
import base from "../playwright.config";

/** Playwright is here for its browser and for the servers that its set-up starts. A missed target fails nothing. */
// The tests do without it. The embedded database always has it.
process.env.TEST_FSYNC = "on";

export default defineConfig({
  ...base,
  testDir: ".",
  testMatch: "*.bench.ts",
  outputDir: "../test-results/bench",
  workers: 1,
  timeout: 0,
  reporter: "line",
  globalSetup: ["../e2e/harness/setup/quiet.ts", "../e2e/harness/setup/minio.ts", "../e2e/harness/setup/postgres.ts"],
});
