import type { SQL } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { announceDue } from "./announce";
import { followPullRequests, onAForge } from "./follow";
import { publishChanged } from "./publish";

/** One replica at a time, or an older result could overwrite a newer one. */
function forForges(name: string, work: (runtime: Runtime, covered: SQL) => Promise<void>): Job {
  return {
    name,
    everyMs: 1000,
    async run(runtime) {
      const covered = await onAForge(runtime);
      if (covered) await runtime.leases.ifFree(name, () => work(runtime, covered));
    },
  };
}

export const changeSetJobs: Job[] = [
  { name: "change sets", everyMs: 1000, run: announceDue },
  forForges("pull requests", followPullRequests),
  forForges("change set statuses", publishChanged),
];
