import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Piscina } from "piscina";
import { ServiceError } from "@/lib/platform/process/errors";
import type { SharedRules } from "./shared-rules";
import type { Task } from "./task";
import { withMovableCopies } from "./transfer";

export type RunTask = <Input, Result>(task: Task<Input, Result>, input: NoInfer<Input>) => Promise<Awaited<Result>>;

/** Parsing, masking and diffing run here, never on the thread that answers requests. */
export interface Workers {
  /** For a waiting person. */
  run: RunTask;
  /** For sync, in threads of its own, so that it never queues ahead of a request. */
  background: RunTask;
  close(): Promise<void>;
}

export interface WorkerSettings {
  hashKey: Uint8Array;
}

/** Thrown errors lose their fields between threads, so refusals travel as values. */
export type TaskReply = { result: unknown } | { refusal: Pick<ServiceError, "kind" | "message" | "code"> };

type CurrentRules = () => Promise<SharedRules>;

function runnerOf(pool: Piscina, memoryMb: number, currentRules: CurrentRules): RunTask {
  return async ({ name }, input) => {
    const { value, transferList } = await withMovableCopies({ name, input });
    const request = { ...value, rules: await currentRules() };
    const reply: TaskReply = await pool.run(request, { transferList }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      const advice = "Raise STATEHOUSE_WORKER_MEMORY_MB and restart.";
      throw new ServiceError(
        "too-large",
        `This file needs more than a worker's ${memoryMb} MB of memory. ${advice}`,
        "out-of-memory",
      );
    });
    if ("refusal" in reply) throw new ServiceError(reply.refusal.kind, reply.refusal.message, reply.refusal.code);
    return reply.result as never;
  };
}

export function startWorkers(
  distDirectory: string,
  workerData: WorkerSettings,
  memoryMb: number,
  currentRules: CurrentRules,
): Workers {
  const createPool = (maxThreads: number): Piscina =>
    new Piscina({
      filename: join(distDirectory, "worker.js"),
      workerData,
      execArgv: [],
      minThreads: 1,
      maxThreads,
      idleTimeout: 30_000,
      resourceLimits: { maxOldGenerationSizeMb: memoryMb },
    });
  const foreground = createPool(2);
  const background = createPool(Math.max(1, Math.min(4, availableParallelism() - 1)));
  return {
    run: runnerOf(foreground, memoryMb, currentRules),
    background: runnerOf(background, memoryMb, currentRules),
    close: async () => void (await Promise.all([foreground.destroy(), background.destroy()])),
  };
}
