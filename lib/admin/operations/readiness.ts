import { setTimeout as sleep } from "node:timers/promises";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    readinessProbe: { answer?: Promise<boolean> };
  }
}

const PATIENCE_MS = 4000;

/** The bucket is not asked: everything indexed stays useful while it is down. */
export function isReady(runtime: Runtime): Promise<boolean> {
  // Anyone may ask, so those who ask together share one query.
  const probe = shared(runtime, "readinessProbe", () => ({}));
  probe.answer ??= Promise.race([
    runtime.pool.query("select 1").then(
      () => true,
      () => false,
    ),
    sleep(PATIENCE_MS, false, { ref: false }),
  ]).finally(() => {
    probe.answer = undefined;
  });
  return probe.answer;
}
