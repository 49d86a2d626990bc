import { checkpointJobs } from "@/lib/access/audit/jobs";
import { deliveryJobs } from "@/lib/access/notifications/deliver";
import { mailJobs } from "@/lib/admin/mail/jobs";
import { estateJobs } from "@/lib/insight/estate/jobs";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { statisticsJob } from "@/lib/platform/runtime/statistics";
import { vacuumJob } from "@/lib/platform/runtime/vacuum";
import { attributionJobs } from "@/lib/review/attribution/jobs";
import { changeSetJobs } from "@/lib/review/change-sets/jobs";
import { driftJobs } from "@/lib/review/drift/jobs";
import { forgeJobs } from "@/lib/review/forges/jobs";
import { gateJobs } from "@/lib/review/gate/jobs";
import { prepareSync, syncJobs } from "@/lib/state/sync/jobs";
import { rollbackJobs } from "@/lib/writes/rollback/jobs";

/** Starts everything that runs in the background. */
export async function startJobs(runtime: Runtime): Promise<void> {
  await prepareSync(runtime);
  const upkeep = runtime.settings.databaseUrl ? [statisticsJob] : [vacuumJob];
  runtime.jobs.start(runtime, [
    ...syncJobs(runtime),
    ...gateJobs,
    ...changeSetJobs,
    ...attributionJobs,
    ...driftJobs,
    ...deliveryJobs,
    ...mailJobs,
    ...forgeJobs,
    ...checkpointJobs(),
    ...rollbackJobs,
    ...estateJobs,
    ...upkeep,
  ]);
}
