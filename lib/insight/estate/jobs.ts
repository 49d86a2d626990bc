import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { buildEstate } from "./upkeep";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    estateSweptAt: number;
  }
}

const LONGEST_PAUSE_MS = 60_000;

/** A sweep looks at every app, so the longer a backlog of sync lasts, the further apart they come. */
async function sweep(runtime: Runtime): Promise<void> {
  const { indexingSince = Date.now(), estateSweptAt = 0 } = runtime.memory;
  if (Date.now() - estateSweptAt < Math.min(LONGEST_PAUSE_MS, (Date.now() - indexingSince) / 4)) return;
  await buildEstate(runtime, "settled");
  runtime.memory.estateSweptAt = Date.now();
}

export const estateJobs: Job[] = [{ name: "estate", everyMs: 500, run: sweep }];
