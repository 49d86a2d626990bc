import { describeError } from "@/lib/platform/process/errors";
import type { Runtime } from "./runtime";

/** Every replica runs every job, so a job takes a lease or claims its rows. */
export interface Job {
  name: string;
  everyMs: number;
  /** For a job that must keep some pace on a quiet server, such as one that notices a change outside. */
  restsUpToMs?: number;
  run(runtime: Runtime): Promise<void>;
  /** Once every job has ended, in the order of the jobs. */
  atStop?(runtime: Runtime): Promise<void>;
}

export interface Scheduler {
  start(runtime: Runtime, jobs: Job[]): void;
  /** Runs the job now, or again as soon as its current run ends. */
  wake(name: string): void;
  /**
   * Says that something has happened which may give jobs work. Some time after the last call they rest, and the
   * longer it has been, the less often they run. They never rest before the first call.
   */
  stir(): void;
  /** Failed runs of each job since the start. */
  failures: ReadonlyMap<string, number>;
  /** Waits for current runs. Abort `runtime.stopping` first. */
  stop(): Promise<void>;
}

const QUIET_AFTER_MS = 15_000;
/** The longest that a retry, a time-out or the work of a dead replica is put off. */
const LONGEST_REST_MS = 30_000;

export function createScheduler(): Scheduler {
  const wakers = new Map<string, () => void>();
  const failures = new Map<string, number>();
  const loops: Promise<void>[] = [];
  const lastSteps: (() => Promise<void> | undefined)[] = [];
  const resting = new Set<string>();
  let stirredAt: number | undefined;

  function stir(): void {
    stirredAt = performance.now();
    for (const name of resting) wakers.get(name)?.();
  }

  function restOf({ restsUpToMs = LONGEST_REST_MS }: Job): number {
    const quietMs = stirredAt === undefined ? 0 : performance.now() - stirredAt;
    return quietMs < QUIET_AFTER_MS ? 0 : Math.min(restsUpToMs, quietMs / 2);
  }

  async function repeat(runtime: Runtime, job: Job): Promise<void> {
    failures.set(job.name, 0);
    lastSteps.push(() =>
      job.atStop?.(runtime).catch((error) => runtime.log.warn({ job: job.name }, describeError(error))),
    );
    let lastProblem: string | undefined;
    while (!runtime.stopping.aborted) {
      let wake = (): void => {};
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      wakers.set(job.name, wake);
      try {
        await job.run(runtime);
        if (lastProblem !== undefined) runtime.log.info({ job: job.name }, "working again");
        lastProblem = undefined;
      } catch (error) {
        if (runtime.stopping.aborted) return;
        failures.set(job.name, (failures.get(job.name) ?? 0) + 1);
        // An outage is logged once, not every second.
        if (describeError(error) !== lastProblem) runtime.log.error({ job: job.name }, describeError(error));
        lastProblem = describeError(error);
      }
      const pause = Math.max(job.everyMs, restOf(job));
      if (pause > job.everyMs) resting.add(job.name);
      const timer = setTimeout(wake, pause);
      await woken;
      resting.delete(job.name);
      clearTimeout(timer);
    }
  }

  return {
    start: (runtime, jobs) => void loops.push(...jobs.map((job) => repeat(runtime, job))),
    wake: (name) => wakers.get(name)?.(),
    stir,
    failures,
    async stop() {
      for (const wake of wakers.values()) wake();
      await Promise.all(loops);
      for (const step of lastSteps.splice(0)) await step();
    },
  };
}
