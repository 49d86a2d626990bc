import type { Job } from "@/lib/platform/runtime/scheduler";
import { buildEstate } from "./upkeep";

export const estateJobs: Job[] = [{ name: "estate", everyMs: 500, run: (runtime) => buildEstate(runtime, "settled") }];
