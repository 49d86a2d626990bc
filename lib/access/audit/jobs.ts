import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { keepInBucket, keepNearby } from "./keep-checkpoints";
import { until } from "./places";
import { CHECKPOINT_JOB } from "./record";

const BUCKET_JOB = "audit-checkpoint-bucket";
/** A burst of entries shares one checkpoint. */
const PAUSE_MS = 200;
/** A bucket keeps each as a version, which sync's listings then pass over. */
const BUCKET_EVERY_MS = 15 * 60_000;
const AT_STOP_MS = 3000;

/** Two jobs, so that a bucket that hangs holds up no other checkpoint. */
export function checkpointJobs(): Job[] {
  let bucketDueAt = 0;
  return [
    {
      name: CHECKPOINT_JOB,
      everyMs: 5000,
      async run(runtime) {
        await keepNearby(runtime);
        if (Date.now() >= bucketDueAt) runtime.jobs.wake(BUCKET_JOB);
        await sleep(PAUSE_MS, undefined, { signal: runtime.stopping });
      },
      atStop: (runtime) => until(AbortSignal.timeout(AT_STOP_MS), keepNearby(runtime, { last: true })),
    },
    {
      name: BUCKET_JOB,
      everyMs: 60_000,
      async run(runtime) {
        if (Date.now() < bucketDueAt) return;
        if (await until(runtime.stopping, keepInBucket(runtime))) bucketDueAt = Date.now() + BUCKET_EVERY_MS;
      },
      async atStop(runtime) {
        await until(AbortSignal.timeout(AT_STOP_MS), keepInBucket(runtime));
      },
    },
  ];
}
