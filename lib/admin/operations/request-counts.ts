import { type Runtime, shared } from "@/lib/platform/runtime/runtime";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    requestCounts: Map<string, RequestCount>;
  }
}

export const DURATION_BOUNDS = [0.01, 0.05, 0.2, 1, 5, 30, Number.POSITIVE_INFINITY];

export type RequestLabels = { method: string; route: string; status: number };

export interface RequestCount {
  labels: RequestLabels;
  seconds: number;
  /** How many took no longer than each of DURATION_BOUNDS. */
  within: number[];
}

/** Of this process, since it started. */
export function requestCounts(runtime: Runtime): Map<string, RequestCount> {
  return shared(runtime, "requestCounts", () => new Map());
}

export function countRequest(runtime: Runtime, labels: RequestLabels, seconds: number): void {
  const key = `${labels.method} ${labels.route} ${labels.status}`;
  const before = requestCounts(runtime).get(key);
  requestCounts(runtime).set(key, {
    labels,
    seconds: (before?.seconds ?? 0) + seconds,
    within: DURATION_BOUNDS.map((bound, index) => (before?.within[index] ?? 0) + (seconds <= bound ? 1 : 0)),
  });
}
