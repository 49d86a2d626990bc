/** When the next check is due. */
import { DAY_MS, HOUR_MS } from "@/lib/core/time/units";
import type { DriftRow } from "./tables";

const WEEK_DAYS = 7;
/** A fortnight of a nightly job, so that an outage is forgotten and a weekend is not. */
const DAYS_KEPT = 14;

export function withDayOf(days: readonly number[], at: Date): number[] {
  return [...new Set([...days, Math.floor(at.getTime() / DAY_MS)])].sort((a, b) => a - b).slice(-DAYS_KEPT);
}

/** A day more than the longest recent gap, up to a week. Until a week has been seen, any job may be a weekly one. */
function usualWait(days: readonly number[]): number {
  const gaps = days.slice(1).map((day, index) => day - (days[index] ?? day));
  const seen = gaps.reduce((sum, gap) => sum + gap, 0);
  return ((seen < WEEK_DAYS ? WEEK_DAYS : Math.min(WEEK_DAYS, Math.max(...gaps))) + 1) * DAY_MS;
}

/** Scheduled jobs start late, so there is some grace. */
function givenWait(everyHours: number): number {
  return (everyHours + Math.min(24, Math.max(1, everyHours / 2))) * HOUR_MS;
}

type Schedule = Pick<DriftRow, "expected" | "everyHours" | "days">;

export function dueAfter(last: Date | null, { expected, everyHours, days }: Schedule): Date | null {
  if (!expected || !last) return null;
  return new Date(last.getTime() + (everyHours === null ? usualWait(days) : givenWait(everyHours)));
}

/** People are told again only once it has stopped being overdue in between. */
export function rearmed(
  check: Pick<DriftRow, "toldOverdue">,
  dueAt: Date | null,
): Pick<DriftRow, "dueAt" | "toldOverdue"> {
  return { dueAt, toldOverdue: check.toldOverdue && dueAt !== null && dueAt.getTime() < Date.now() };
}
