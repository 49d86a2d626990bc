import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seedDemo } from "@/lib/admin/demo/seed";
import { lockFolder } from "@/lib/platform/db/folder-lock";
import { readSettings, type Settings } from "@/lib/platform/settings/settings";
import { startJobs } from "@/lib/server/start/jobs";
import { openRuntime } from "@/lib/server/start/open";
import { serve } from "@/lib/server/start/serve";

/** Only these reach the demo, so that it can never touch a real database, bucket or sign-in provider. */
const KEPT = [
  "HOST",
  "PORT",
  "STATEHOUSE_ADMIN_TOKEN",
  "STATEHOUSE_POLL_SECONDS",
  "STATEHOUSE_LOG_LEVEL",
  "STATEHOUSE_DEV_ROOT",
];

function demoSettings(): Settings {
  const chosen = process.env.STATEHOUSE_DATA_DIR?.trim();
  const env = Object.fromEntries(KEPT.map((name) => [name, process.env[name]]));
  // A first-time reader has no use for the log's checkpoints.
  env.STATEHOUSE_LOG_LEVEL ||= "warn";
  return {
    ...readSettings({ ...env, STATEHOUSE_DATA_DIR: chosen ? join(chosen, "demo") : ".statehouse-demo" }),
    demo: true,
  };
}

/** Starts from nothing, so that an interrupted first run leaves no half-told story. */
async function prepare(settings: Settings, marker: string): Promise<void> {
  process.stdout.write("Loading the sample data…\n");
  const unlock = await lockFolder(settings.dataDirectory);
  for (const name of ["seeded", "database", "store"])
    rmSync(join(settings.dataDirectory, name), { recursive: true, force: true });
  writeFileSync(
    join(settings.dataDirectory, "demo.txt"),
    "Sample data of `statehouse demo`. It is safe to delete this folder.\n",
  );
  await unlock();
  const runtime = await openRuntime(settings);
  try {
    await startJobs(runtime);
    await seedDemo(runtime, join(import.meta.dirname, "samples"));
    writeFileSync(marker, "");
  } finally {
    await runtime.close();
  }
}

export async function runDemo({ reset }: { reset?: boolean }): Promise<void> {
  const settings = demoSettings();
  const marker = join(settings.dataDirectory, "seeded");
  if (existsSync(join(settings.dataDirectory, "database")) && !existsSync(join(settings.dataDirectory, "demo.txt"))) {
    throw new Error(
      `${settings.dataDirectory} holds data that is not the demo's. Set STATEHOUSE_DATA_DIR to another folder.`,
    );
  }
  if (reset || !existsSync(marker)) await prepare(settings, marker);
  await serve(await openRuntime(settings));
  process.stdout.write(
    `\nThe Statehouse demo is running at ${settings.url}\nOpen it and choose a role. Ctrl-C stops it.\n\n`,
  );
}
