import { estateJobs } from "@/lib/insight/estate/jobs";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { vacuumJob } from "@/lib/platform/runtime/vacuum";
import { applyJobs } from "@/lib/review/attribution/jobs";
import { prepareSync, syncJobs } from "@/lib/state/sync/jobs";
import { rollbackJobs } from "@/lib/writes/rollback/jobs";

/** Starts everything that runs in the background. */
export async function startJobs(runtime: Runtime): Promise<void> {
  await prepareSync(runtime);
  const upkeep = runtime.settings.databaseUrl ? [] : [vacuumJob];
  runtime.jobs.start(runtime, [...syncJobs(runtime), ...applyJobs, ...rollbackJobs, ...estateJobs, ...upkeep]);
}
