"use client";

import { clsx } from "clsx";
import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from "react";
import { plural } from "@/lib/core/text/words";
import { HOUR_MS } from "@/lib/core/time/units";
import type { Activity } from "@/lib/insight/timeline/service";
import type { Clock } from "./clock";

interface ActivityChartProps {
  activity: Activity;
  clock: Clock;
  onChoose(from: number, to: number): void;
}

/** Bars, from where the choice began to where it is now. */
type Choice = { anchor: number; edge: number };

const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function ActivityChart({ activity: { from, to, bars }, clock, onChoose }: ActivityChartProps): ReactNode {
  const [choice, setChoice] = useState<Choice>();
  const span = to.getTime() - from.getTime();
  const tallest = Math.max(1, ...bars.map(({ writes }) => writes));
  const clamp = (bar: number): number => Math.max(0, Math.min(bars.length - 1, bar));
  const timeAt = (bar: number): number => from.getTime() + (span * bar) / bars.length;
  const [first, last] = choice
    ? [Math.min(choice.anchor, choice.edge), Math.max(choice.anchor, choice.edge)]
    : [0, bars.length - 1];
  const isThisYear = from.getUTCFullYear() === new Date().getUTCFullYear();
  const label = (time: number): string =>
    clock.format(time, {
      year: isThisYear ? undefined : "numeric",
      month: "short",
      day: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      second: span < HOUR_MS ? "2-digit" : undefined,
    });
  const writes = bars.slice(first, last + 1).reduce((sum, bar) => sum + bar.writes, 0);
  const reading = `${plural(writes, "write")} from ${label(timeAt(first))} to ${label(timeAt(last + 1))}`;

  function choose(): void {
    if (choice) onChoose(Math.floor(timeAt(first) / 1000) * 1000, Math.ceil(timeAt(last + 1) / 1000) * 1000);
    setChoice(undefined);
  }

  function point(event: PointerEvent, extend: boolean): void {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const edge = clamp(Math.floor(((event.clientX - left) / width) * bars.length));
    setChoice((current) => ({ anchor: extend && current ? current.anchor : edge, edge }));
  }

  function press(event: KeyboardEvent): void {
    const at = choice?.edge ?? bars.length;
    const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length }[event.key];
    if (event.key === "Enter") choose();
    else if (event.key === "Escape") setChoice(undefined);
    else if (target === undefined) return;
    else setChoice({ anchor: event.shiftKey && choice ? choice.anchor : clamp(target), edge: clamp(target) });
    event.preventDefault();
  }

  return (
    <div>
      <div className="mb-2 flex flex-wrap items-baseline justify-between gap-x-4">
        <p className="font-medium tabular-nums" suppressHydrationWarning>
          {reading}
        </p>
        <p id="activity-help" className="text-fg-subtle text-xs">
          Drag to zoom in<span className="max-sm:hidden">, or use Shift, the arrow keys and Enter</span>. Red writes
          removed something from a state.
        </p>
      </div>
      <div
        role="slider"
        tabIndex={0}
        aria-label="Activity"
        aria-describedby="activity-help"
        aria-valuemin={0}
        aria-valuemax={bars.length - 1}
        aria-valuenow={choice?.edge ?? last}
        aria-valuetext={reading}
        suppressHydrationWarning
        className="flex h-28 cursor-crosshair touch-pan-y select-none border-line-strong border-b"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          point(event, false);
        }}
        onPointerMove={(event) => point(event, event.buttons === 1)}
        onPointerUp={(event) => event.button === 0 && choose()}
        onPointerLeave={() => setChoice(undefined)}
        onBlur={() => setChoice(undefined)}
        onKeyDown={press}
      >
        {bars.map((bar, index) => (
          <div
            key={timeAt(index)}
            className={clsx(
              "flex flex-1 items-end px-px sm:px-0.5",
              choice && index >= first && index <= last && "bg-accent/15",
            )}
          >
            {bar.writes > 0 && (
              <div
                className="min-h-1 w-full overflow-clip rounded-t-sm bg-accent-solid"
                style={{ height: `${(bar.writes / tallest) * 100}%` }}
              >
                <div className="bg-danger-solid" style={{ height: `${(bar.destructive / bar.writes) * 100}%` }} />
              </div>
            )}
          </div>
        ))}
      </div>
      <div
        aria-hidden
        className="mt-1 flex justify-between text-fg-subtle text-xs tabular-nums max-md:*:not-first:not-last:hidden"
      >
        {TICKS.map((part) => (
          <span key={part} suppressHydrationWarning>
            {label(timeAt(part * bars.length))}
          </span>
        ))}
      </div>
    </div>
  );
}
