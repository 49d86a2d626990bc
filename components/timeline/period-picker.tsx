"use client";

import { useRouter, useSearchParams } from "next/navigation";
import { type ReactNode, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Segmented } from "@/components/ui/segmented";
import { HOUR_MS } from "@/lib/core/time/units";
import { type Params, withParams } from "@/lib/insight/estate/links";
import type { Activity } from "@/lib/insight/timeline/service";
import { ActivityChart } from "./activity-chart";
import { useClock } from "./clock";

const presets = {
  "Last hour": HOUR_MS,
  "24 hours": 24 * HOUR_MS,
  "7 days": 168 * HOUR_MS,
  "12 months": 8760 * HOUR_MS,
};

const zones = [
  { value: "local", label: "Local" },
  { value: "utc", label: "UTC" },
] as const;

function iso(time: number): string | undefined {
  return Number.isNaN(time) ? undefined : new Date(Math.max(0, time)).toISOString().replace(/\.\d+/, "");
}

/** The chart, and the same choice as a form. A period that is refused stays in the form, to be corrected. */
export function PeriodPicker({ activity, problem }: { activity?: Activity; problem?: string }): ReactNode {
  const [router, params] = [useRouter(), useSearchParams()];
  const [pending, startLoading] = useTransition();
  const utc = params.get("zone") === "utc";
  const clock = useClock(utc);
  const timeOf = (name: "from" | "to"): number => activity?.[name].getTime() ?? Date.parse(params.get(name) ?? "");
  const [from, to] = [timeOf("from"), timeOf("to")];
  const inputOf = (time: number): string => (Number.isNaN(time) ? "" : clock.toInput(time));

  function show(changes: Params): void {
    const href = withParams("/timeline", { ...Object.fromEntries(params), cursor: null, ...changes });
    startLoading(() => router.push(href, { scroll: false }));
  }

  function submit(form: FormData): void {
    // An end that was not edited stays as it is, which may be open.
    const end = (name: string, shown: number): string | null | undefined => {
      const time = clock.fromInput(String(form.get(name)));
      return time === clock.fromInput(inputOf(shown)) ? params.get(name) : iso(time);
    };
    show({ from: end("from", from), to: end("to", to), app: String(form.get("app")).trim() });
  }

  const timeField = (name: string, label: string, time: number): ReactNode => (
    <Field label={label} className="flex-1 basis-52 text-xs sm:flex-none">
      <Input key={clock.zone + params} type="datetime-local" step={1} name={name} defaultValue={inputOf(time)} />
    </Field>
  );
  return (
    <Card aria-busy={pending} className="mb-4">
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3 border-b p-4">
        <form action={submit} className="flex flex-wrap items-end gap-2">
          {timeField("from", `From (${clock.zone})`, from)}
          {timeField("to", "To", to)}
          <Field label="App" className="flex-1 basis-36 text-xs">
            <Input
              key={params.get("app")}
              name="app"
              placeholder="Part of a key"
              defaultValue={params.get("app") ?? ""}
            />
          </Field>
          <Button type="submit" variant="primary" pending={pending}>
            Show
          </Button>
        </form>
        <div className="flex flex-wrap items-center gap-1">
          {Object.entries(presets).map(([label, length]) => (
            <Button
              key={label}
              size="sm"
              variant="ghost"
              onClick={() => show({ from: iso(Date.now() - length), to: null })}
            >
              {label}
            </Button>
          ))}
          {(params.has("from") || params.has("to") || problem) && (
            <Button size="sm" onClick={() => show({ from: null, to: null })}>
              Reset
            </Button>
          )}
          <Segmented
            label="Time zone"
            className="ml-1"
            options={zones}
            value={utc ? "utc" : "local"}
            onChange={(zone) => show({ zone: zone === "utc" && zone })}
          />
        </div>
      </div>
      <div className="p-4">
        {problem && <Callout tone="danger">{problem}</Callout>}
        {activity && (
          <ActivityChart
            activity={activity}
            clock={clock}
            onChoose={(start, end) => show({ from: iso(start), to: iso(end) })}
          />
        )}
      </div>
    </Card>
  );
}
