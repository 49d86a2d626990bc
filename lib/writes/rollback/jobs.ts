import type { Job } from "@/lib/platform/runtime/scheduler";
import { recoverRollbacks } from "./settle";

export const rollbackJobs: Job[] = [{ name: "recover rollbacks", everyMs: 5000, run: recoverRollbacks }];
