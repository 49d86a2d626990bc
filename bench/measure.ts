import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseKind } from "@/e2e/harness/installation";

export const databases = (process.env.BENCH_DATABASES ?? "embedded,postgres").split(",") as DatabaseKind[];

export interface Result {
  work: string;
  database?: DatabaseKind;
  measured: string;
  target: string;
  met: boolean;
}

export function report({ work, database, measured, target, met }: Result): void {
  const row = `| ${work} | ${database ?? "none"} | ${measured} | ${target} | ${met ? "yes" : "**no**"} |`;
  console.log(row);
  const file = process.env.BENCH_RESULTS;
  if (!file) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${row}\n`);
}

/** In milliseconds, like every time here. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function samples(count: number, work: (round: number) => unknown): Promise<number[]> {
  const times: number[] = [];
  for (let round = 0; round < count; round++) times.push(await timed(() => work(round)));
  return times;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

export function time(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
}

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 1 ? 2 : 1)}×`;
export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;

/** The most memory a live process has held, threads included. Linux only. */
export function peakMemory(pid: number | undefined): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024;
}

/** Times `probe` again and again until `work` ends. */
export async function whileRunning(work: Promise<unknown>, probe: () => unknown, pauseMs: number): Promise<number[]> {
  let running = true;
  const finished = work.finally(() => {
    running = false;
  });
  finished.catch(() => {});
  const taken: number[] = [];
  while (running) {
    taken.push(await timed(probe));
    await sleep(pauseMs);
  }
  await finished;
  return taken;
}
