import type { Job } from "@/lib/runtime/scheduler";

export const rollbackJobs: Job[] = [];
