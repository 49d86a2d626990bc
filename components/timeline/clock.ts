"use client";

import { useSyncExternalStore } from "react";

export interface Clock {
  zone: string;
  /** `2026-03-01T02:00:00`, as a `datetime-local` input takes it. */
  toInput(time: number): string;
  fromInput(text: string): number;
  format(time: number, options: Intl.DateTimeFormatOptions): string;
}

function clockFor(utc: boolean): Clock {
  return {
    zone: utc ? "UTC" : Intl.DateTimeFormat().resolvedOptions().timeZone,
    toInput: (time) =>
      new Date(time - (utc ? 0 : new Date(time).getTimezoneOffset() * 60_000)).toISOString().slice(0, 19),
    fromInput: (text) => new Date(utc ? `${text}Z` : text).getTime(),
    format: (time, options) =>
      new Date(time).toLocaleString("en", { ...options, hourCycle: "h23", timeZone: utc ? "UTC" : undefined }),
  };
}

const [UTC, LOCAL] = [clockFor(true), clockFor(false)];

/** The server does not know the reader's zone, so it writes UTC and the browser replaces it. */
export function useClock(utc: boolean): Clock {
  return useSyncExternalStore(
    () => () => {},
    () => (utc ? UTC : LOCAL),
    () => UTC,
  );
}
