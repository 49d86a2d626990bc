import { describeError } from "./errors";
import type { Runtime } from "./runtime";

/** Every replica runs every job, so a job takes a lease or claims its rows. */
export interface Job {
  name: string;
  everyMs: number;
  run(runtime: Runtime): Promise<void>;
}

export interface Scheduler {
  start(runtime: Runtime, jobs: Job[]): void;
  /** Runs the job now, or again as soon as its current run ends. */
  wake(name: string): void;
  /** Waits for current runs. Abort `runtime.stopping` first. */
  stop(): Promise<void>;
}

export function createScheduler(): Scheduler {
  const wakers = new Map<string, () => void>();
  const loops: Promise<void>[] = [];

  async function repeat(runtime: Runtime, job: Job): Promise<void> {
    while (!runtime.stopping.aborted) {
      let wake = (): void => {};
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      wakers.set(job.name, wake);
      try {
        await job.run(runtime);
      } catch (error) {
        if (!runtime.stopping.aborted) runtime.log.error({ job: job.name }, describeError(error));
      }
      const timer = setTimeout(wake, job.everyMs);
      await woken;
      clearTimeout(timer);
    }
  }

  return {
    start: (runtime, jobs) => void loops.push(...jobs.map((job) => repeat(runtime, job))),
    wake: (name) => wakers.get(name)?.(),
    async stop() {
      for (const wake of wakers.values()) wake();
      await Promise.all(loops);
    },
  };
}
