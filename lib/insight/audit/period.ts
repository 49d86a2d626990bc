import { DAY_MS } from "@/lib/core/time/units";
/** Periods, all in UTC. Pure, so that the browser may import it. */

export const presets = {
  "last-30-days": "Last 30 days",
  "this-month": "This month",
  "last-month": "Last month",
  "this-quarter": "This quarter",
  "last-quarter": "Last quarter",
  "this-year": "This year",
  "last-year": "Last year",
} as const;

export type Preset = keyof typeof presets;

/** Days or ISO 8601 times. Both ends are included. */
export interface Period {
  from: string;
  to: string;
}

const MONTHS = { month: 1, quarter: 3, year: 12 };

export function dayOf(time: Date | number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function inUtc(time: Date): string {
  return `${time.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** One end of a period, in words. */
export function momentInWords(moment: string): string {
  return moment.includes("T") ? inUtc(new Date(moment)) : `${moment} UTC`;
}

export function endOf(to: string): Date {
  return new Date(Date.parse(to) + (to.includes("T") ? 0 : DAY_MS - 1));
}

export function thirtyDaysTo(to: string): Period {
  return { from: dayOf(Math.max(0, Date.parse(to) - 29 * DAY_MS)), to };
}

/** Months, quarters and years are the calendar's. One that is not over ends today. */
export function presetPeriod(preset: Preset, now = new Date()): Period {
  if (preset === "last-30-days") return thirtyDaysTo(dayOf(now));
  const [which, unit] = preset.split("-") as ["this" | "last", keyof typeof MONTHS];
  const first = now.getUTCMonth() - (now.getUTCMonth() % MONTHS[unit]);
  const start = (month: number): number => Date.UTC(now.getUTCFullYear(), month);
  if (which === "this") return { from: dayOf(start(first)), to: dayOf(now) };
  return { from: dayOf(start(first - MONTHS[unit])), to: dayOf(start(first) - DAY_MS) };
}
