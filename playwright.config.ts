import { defineConfig } from "@playwright/test";
import { toolPath } from "./e2e/harness/tools";

export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  workers: 3,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  forbidOnly: process.env.CI === "true",
  reporter: "list",
  globalSetup: ["./e2e/harness/setup/quiet.ts", "./e2e/harness/setup/minio.ts", "./e2e/harness/setup/postgres.ts"],
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: toolPath("chromium"),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
});
