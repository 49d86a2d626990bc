import { applyJobs } from "@/lib/applies/jobs";
import { vacuumJob } from "@/lib/db/vacuum";
import { estateJobs } from "@/lib/estate/jobs";
import { rollbackJobs } from "@/lib/rollback/jobs";
import { prepareSync, syncJobs } from "@/lib/sync/jobs";
import type { Runtime } from "./runtime";

/** Starts everything that runs in the background. */
export async function startJobs(runtime: Runtime): Promise<void> {
  await prepareSync(runtime);
  const upkeep = runtime.settings.databaseUrl ? [] : [vacuumJob];
  runtime.jobs.start(runtime, [...syncJobs(runtime), ...applyJobs, ...rollbackJobs, ...estateJobs, ...upkeep]);
}
