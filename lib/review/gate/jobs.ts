import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { failSilentApplies, silenceSeconds } from "@/lib/review/gate/progress";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    listeningSince: number;
  }
}

/** While this server was down it could hear nobody, so jobs get their full time again after a start. */
async function failDeadJobs(runtime: Runtime): Promise<void> {
  const listeningSince = shared(runtime, "listeningSince", Date.now);
  if (Date.now() - listeningSince > silenceSeconds(runtime) * 1000) await failSilentApplies(runtime);
}

export const gateJobs: Job[] = [{ name: "silent applies", everyMs: 2000, run: failDeadJobs }];
