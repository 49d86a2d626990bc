import type { Job } from "@/lib/platform/runtime/scheduler";
import { concludeApplies } from "./conclude";

export const attributionJobs: Job[] = [{ name: "applies", everyMs: 2000, run: concludeApplies }];
