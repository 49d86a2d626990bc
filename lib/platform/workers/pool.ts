import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { Piscina } from "piscina";
import { ServiceError } from "@/lib/platform/process/errors";
import { isUrgent } from "@/lib/platform/process/urgency";
import type { SharedRules } from "./shared-rules";
import type { Task } from "./task";
import { withMovableCopies } from "./transfer";

export type RunTask = <Input, Result>(task: Task<Input, Result>, input: NoInfer<Input>) => Promise<Awaited<Result>>;

/** Parsing, masking and diffing run here, never on the thread that answers requests. */
export interface Workers {
  /** For a waiting person. Urgent work gets threads of its own, so that it never queues behind an upload. */
  run: RunTask;
  /** For sync, in threads of its own, so that it never queues ahead of a request. */
  background: RunTask;
  /** One thread, which keeps large diffs open between a screen's questions. */
  viewer: RunTask;
  close(): Promise<void>;
}

export interface WorkerSettings {
  hashKey: Uint8Array;
  /** The thread keeps the priority of requests. */
  urgent?: boolean;
}

/** Thrown errors lose their fields between threads, so refusals travel as values. */
export type TaskReply = { result: unknown } | { refusal: Pick<ServiceError, "kind" | "message" | "code"> };

type CurrentRules = () => Promise<SharedRules>;

/** A task with more input than this may take seconds. */
const LARGE_BYTES = 1_000_000;

const LANES = {
  foreground: { minThreads: 1, maxThreads: 2 },
  // Large tasks may take all but one, so that a lock never waits for another app's huge state.
  urgent: { minThreads: 1, maxThreads: 3 },
  background: { minThreads: 0, maxThreads: Math.max(1, Math.min(4, availableParallelism() - 1)) },
  viewer: { minThreads: 0, maxThreads: 1, idleTimeout: 60_000 },
};

type Lane = keyof typeof LANES;

function explainFailure(error: NodeJS.ErrnoException, memoryMb: number): never {
  if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
  const advice = "Raise STATEHOUSE_WORKER_MEMORY_MB and restart.";
  throw new ServiceError(
    "too-large",
    `This file needs more than a worker's ${memoryMb} MB of memory. ${advice}`,
    "out-of-memory",
  );
}

export function startWorkers(
  distDirectory: string,
  workerData: WorkerSettings,
  memoryMb: number,
  currentRules: CurrentRules,
): Workers {
  const pools = new Map<Lane, Piscina>();
  const largeAndUrgent = pLimit(LANES.urgent.maxThreads - 1);
  let closed = false;

  /** A lane costs no memory until it is first used. */
  function poolOf(lane: Lane): Piscina {
    if (closed) throw new Error("The workers have stopped.");
    const pool =
      pools.get(lane) ??
      new Piscina({
        filename: join(distDirectory, "worker.js"),
        workerData: { ...workerData, urgent: lane === "urgent" },
        execArgv: [],
        idleTimeout: 15_000,
        // A thread that blocks while it waits for a task never gives its garbage back.
        atomics: "disabled",
        resourceLimits: { maxOldGenerationSizeMb: memoryMb },
        ...LANES[lane],
      });
    pools.set(lane, pool);
    return pool;
  }

  const runIn =
    (usual: Lane): RunTask =>
    async ({ name }, input) => {
      const lane = usual !== "viewer" && isUrgent() ? "urgent" : usual;
      const { value, transferList } = await withMovableCopies({ name, input });
      const request = { ...value, rules: await currentRules() };
      const isLarge = transferList.reduce((sum, { byteLength }) => sum + byteLength, 0) > LARGE_BYTES;
      // A thread starts slowly once the cores are busy.
      if (isLarge && lane === "foreground") poolOf("urgent");
      const send = (): Promise<TaskReply> => poolOf(lane).run(request, { transferList });
      const reply = await (isLarge && lane === "urgent" ? largeAndUrgent(send) : send()).catch((error) =>
        explainFailure(error, memoryMb),
      );
      if ("refusal" in reply) throw new ServiceError(reply.refusal.kind, reply.refusal.message, reply.refusal.code);
      return reply.result as never;
    };

  poolOf("foreground");
  return {
    run: runIn("foreground"),
    background: runIn("background"),
    viewer: runIn("viewer"),
    async close() {
      closed = true;
      await Promise.all([...pools.values()].map((pool) => pool.destroy()));
    },
  };
}
