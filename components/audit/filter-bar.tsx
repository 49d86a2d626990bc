"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useState, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import { dayOf, type Period, presets } from "@/lib/insight/audit/period";
import { ChoicePicker, type PickerProps } from "./choice-picker";

type Values = Record<string, string | undefined>;

export interface FilterSelect {
  name: string;
  label: string;
  /** The choice that leaves it unfiltered. */
  any: string;
  choices: Record<string, string>;
}

interface FilterBarProps {
  path: string;
  /** As the URL has them. */
  values: Values;
  /** What the dates come to, where a preset or a default sets them. */
  ends: Partial<Period>;
  /** What no period means. */
  anyTime: string;
  pickers?: PickerProps[];
  selects?: FilterSelect[];
  withPattern?: boolean;
}

/** A choice takes effect at once. What is typed waits for the button, since a half-typed date is a valid one too. */
export function FilterBar({
  path,
  values,
  ends,
  anyTime,
  pickers = [],
  selects = [],
  withPattern,
}: FilterBarProps): ReactNode {
  const router = useRouter();
  const [pending, startTransition] = useTransition();
  const url = JSON.stringify(values);
  // Edits belong to the URL that they were made on, so Back and Clear drop them without taking the focus away.
  const [edits, setEdits] = useState<{ url: string; values: Values }>({ url, values: {} });
  if (edits.url !== url) setEdits({ url, values: {} });
  const shown: Values = { ...values, ...edits.values };
  const dates = shown.period === values.period ? { ...ends, ...edits.values } : shown;

  function edit(changes: Values): void {
    setEdits({ url, values: { ...edits.values, ...changes } });
  }

  function show(changes: Values = {}): void {
    edit(changes);
    const chosen = Object.entries({ ...shown, ...changes });
    const query = new URLSearchParams(chosen.flatMap(([name, value]) => (value ? [[name, value]] : [])));
    startTransition(() => router.push(query.size > 0 ? `${path}?${query}` : path));
  }

  return (
    <form
      action={path}
      aria-label="Filters"
      onSubmit={(event) => {
        event.preventDefault();
        show();
      }}
      className="mb-3 grid grid-cols-2 items-end gap-2 text-xs sm:flex sm:flex-wrap print:hidden"
    >
      {withPattern && (
        <Field label="Apps" className="col-span-2 sm:w-64">
          <Input
            placeholder="All, or such as shop-*, network"
            autoComplete="off"
            spellCheck={false}
            value={shown.pattern ?? ""}
            onChange={({ target }) => edit({ pattern: target.value, app: "" })}
          />
        </Field>
      )}
      {pickers.map((picker) => (
        <ChoicePicker key={picker.of} {...picker} onChoose={(value) => show({ [picker.of]: value })} />
      ))}
      {selects.map(({ name, label, any, choices }) => (
        <Field key={name} label={label} className="sm:w-36">
          <Select value={shown[name] ?? ""} onChange={({ target }) => show({ [name]: target.value })}>
            {Object.entries({ "": any, ...choices }).map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </Select>
        </Field>
      ))}
      <Field label="Period" className="col-span-2 sm:w-36">
        <Select
          value={shown.period || (shown.from || shown.to ? "dates" : "")}
          onChange={({ target }) => show({ period: target.value, from: "", to: "" })}
        >
          <option value="">{anyTime}</option>
          {Object.entries(presets)
            .filter(([value, words]) => words !== anyTime || value === shown.period)
            .map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          <option value="dates" hidden>
            These dates
          </option>
        </Select>
      </Field>
      {(["from", "to"] as const).map((end) => (
        <Field key={end} label={end === "from" ? "From (UTC)" : "To (UTC)"}>
          <Input
            type="date"
            min="1970-01-01"
            max="9999-12-31"
            value={dayIn(dates[end])}
            onChange={({ target }) => edit({ from: dates.from, to: dates.to, period: "", [end]: target.value })}
          />
        </Field>
      ))}
      <Button type="submit" pending={pending}>
        Filter
      </Button>
    </form>
  );
}

/** A time in the URL may have an offset, and its day in UTC be another. */
function dayIn(moment = ""): string {
  return moment.includes("T") ? dayOf(Date.parse(moment)) : moment;
}
