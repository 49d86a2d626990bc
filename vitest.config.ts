import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { LITTLE_INLINING } from "./lib/platform/process/inlining.ts";

const INTEGRATION = "{lib,components,e2e}/**/*.integration.test.{ts,tsx}";

/** Those with no database, and those whose SQL or speed is most particular to one. TEST_EMBEDDED=all runs the rest too. */
const ALSO_EMBEDDED = [
  "lib/{core,platform}/**/*",
  "lib/admin/backup/*",
  "lib/insight/search/search",
  "lib/state/sync/sync",
].map((start) => `${start}.integration.test.ts`);

/** More than a small machine has cores, since tests spend much of their time waiting for servers. */
const WORKERS = 4;

function project(test: TestProjectInlineConfiguration["test"]): TestProjectInlineConfiguration {
  return {
    resolve: { alias: { "@": import.meta.dirname } },
    test: {
      // Files share no state, and loading the code afresh for each takes longer than most of their tests.
      isolate: false,
      execArgv: [LITTLE_INLINING],
      maxWorkers: WORKERS,
      testTimeout: 120_000,
      hookTimeout: 180_000,
      expect: { poll: { timeout: 60_000 } },
      ...test,
    },
  };
}

export default defineConfig({
  test: {
    maxWorkers: WORKERS,
    teardownTimeout: 30_000,
    projects: [
      project({
        name: "unit",
        include: ["{lib,components}/**/*.test.{ts,tsx}"],
        exclude: [INTEGRATION],
        globalSetup: ["e2e/harness/setup/quiet.ts"],
      }),
      project({
        name: "embedded",
        // Optimising the database's code costs more than one test file gains from it.
        execArgv: [LITTLE_INLINING, "--liftoff-only"],
        include: process.env.TEST_EMBEDDED === "all" ? [INTEGRATION] : ALSO_EMBEDDED,
        env: { TEST_DATABASE: "embedded" },
        globalSetup: ["e2e/harness/setup/quiet.ts", "e2e/harness/setup/minio.ts"],
      }),
      project({
        name: "postgres",
        include: [INTEGRATION],
        // These use no database.
        exclude: ["lib/platform/storage/**", "lib/core/**"],
        env: { TEST_DATABASE: "postgres" },
        globalSetup: ["e2e/harness/setup/quiet.ts", "e2e/harness/setup/minio.ts", "e2e/harness/setup/postgres.ts"],
      }),
    ],
  },
});
