/** Which requests someone is waiting for, so that bulk work can let them go first. */
import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { isUrgent } from "./urgency";

/** A request that has had more of the server's time is an upload, an export or the like, and counts as bulk work. */
const YOUNG_MS = 600;
const URGENT_MS = 5000;
const POLL_MS = 4;
export const LONGEST_WAIT_MS = 300;

interface Visit {
  youngUntil: number;
}

const current = new AsyncLocalStorage<Visit>();
const inFlight = new Set<Visit>();

const clock = { readAt: 0, shared: 0 };

/** Time, divided among the requests in flight. Otherwise a crowd would make every page look like an upload. */
function sharedTime(): number {
  const now = performance.now();
  clock.shared += (now - clock.readAt) / Math.max(1, inFlight.size);
  clock.readAt = now;
  return clock.shared;
}

function isYoung(visit: Visit | undefined): boolean {
  return visit !== undefined && inFlight.has(visit) && sharedTime() < visit.youngUntil;
}

export function withPrecedence(answer: () => Promise<void>): Promise<void> {
  const visit = { youngUntil: sharedTime() + (isUrgent() ? URGENT_MS : YOUNG_MS) };
  inFlight.add(visit);
  return current.run(visit, answer).finally(() => {
    sharedTime();
    inFlight.delete(visit);
  });
}

export function hasPrecedence(): boolean {
  return isYoung(current.getStore());
}

/** Waits until other young requests are answered, or until the deadline, so that traffic never stops bulk work. */
export async function letOthersPass(deadline: () => number): Promise<void> {
  const own = current.getStore();
  const isOther = (visit: Visit): boolean => visit !== own && isYoung(visit);
  while (performance.now() < deadline() && [...inFlight].some(isOther)) await sleep(POLL_MS);
}
