/** Work that a running Terraform waits for. It has threads and database connections of its own. */
import { AsyncLocalStorage } from "node:async_hooks";

/** The command and Next.js each evaluate this module for themselves. */
const holder = globalThis as { statehouseUrgency?: AsyncLocalStorage<{ open: boolean }> };
holder.statehouseUrgency ??= new AsyncLocalStorage();
const current = holder.statehouseUrgency;

/** The HTTP backend, and the gate's calls before, during and after an apply. */
const URGENT_PATH = /^\/api\/(backend\/|v1\/(applies\/(?!versions\/)|plans\/[^/?]+\/(apply|pass)(\?|$)))/;

export function isUrgentPath(url: string): boolean {
  return URGENT_PATH.test(url);
}

/** Whatever `work` leaves running is no longer urgent once it has ended. */
export function urgently<T>(work: () => Promise<T>): Promise<T> {
  const state = { open: true };
  return current.run(state, work).finally(() => {
    state.open = false;
  });
}

export function isUrgent(): boolean {
  return current.getStore()?.open === true;
}
