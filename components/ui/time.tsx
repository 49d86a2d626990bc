"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/core/time/units";

const TICK_MS = 15_000;

const relativeFormat = new Intl.RelativeTimeFormat("en", { numeric: "always" });
const dateFormat = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const dateTimeFormat = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

function subscribe(onTick: () => void): () => void {
  const timer = setInterval(onTick, TICK_MS);
  return () => clearInterval(timer);
}

function relative(date: Date): string {
  const offset = date.getTime() - Date.now();
  const distance = Math.abs(offset);
  if (distance < MINUTE_MS) return "just now";
  if (distance < HOUR_MS) return relativeFormat.format(Math.trunc(offset / MINUTE_MS), "minute");
  if (distance < DAY_MS) return relativeFormat.format(Math.trunc(offset / HOUR_MS), "hour");
  if (distance < 30 * DAY_MS) return relativeFormat.format(Math.round(offset / DAY_MS), "day");
  return dateFormat.format(date);
}

interface TimeProps {
  value: string | number | Date;
  /** The local date and time, instead of "3 hours ago". */
  absolute?: boolean;
  className?: string;
}

/** The server knows neither the reader's zone nor their clock, so it writes UTC and the browser replaces it. */
export function Time({ value, absolute, className }: TimeProps): ReactNode {
  const date = new Date(value);
  const iso = Number.isNaN(date.getTime()) ? undefined : date.toISOString();
  const utc = iso?.replace("T", " ").replace(/\.\d+Z$/, " UTC");
  const text = useSyncExternalStore(
    subscribe,
    () => iso && (absolute ? dateTimeFormat.format(date) : relative(date)),
    () => (absolute ? utc?.replace(/:\d\d UTC/, " UTC") : iso?.slice(0, 10)),
  );
  return (
    <time dateTime={iso} title={utc} className={className ?? "whitespace-nowrap"}>
      {text ?? "at an unknown time"}
    </time>
  );
}
