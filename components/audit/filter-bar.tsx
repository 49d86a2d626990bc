"use client";

import { useRouter } from "next/navigation";
import { type FormEvent, type ReactNode, useEffect, useRef, useTransition } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import type { Choice } from "@/lib/insight/audit/service";

export interface FilterSelect {
  name: string;
  label: string;
  /** The choice that leaves it unfiltered. */
  any: string;
  choices: Choice[];
}

interface FilterBarProps {
  path: string;
  selects: FilterSelect[];
  values: Record<string, string | undefined>;
  /** Where "Clear" leads. Without it there is nothing to clear. */
  clearHref?: string;
}

/** A select applies at once. Dates wait for the button, since a half-typed one is a valid date too. */
export function FilterBar({ path, selects, values, clearHref }: FilterBarProps): ReactNode {
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const [pending, startTransition] = useTransition();
  const shown = JSON.stringify(values);
  // Follows Back and Clear without remounting, which would take the focus away.
  useEffect(() => {
    const current: FilterBarProps["values"] = JSON.parse(shown);
    for (const control of form.current?.querySelectorAll<HTMLInputElement>("[name]") ?? []) {
      const value = current[control.name] ?? "";
      control.value = control.type === "date" ? value.slice(0, 10) : value;
    }
  }, [shown]);

  function apply(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const chosen = Object.entries({ ...values, ...Object.fromEntries(new FormData(event.currentTarget)) });
    const query = new URLSearchParams(chosen.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
    startTransition(() => router.push(query.size > 0 ? `${path}?${query}` : path));
  }

  return (
    <form
      ref={form}
      action={path}
      aria-label="Filters"
      onSubmit={apply}
      className="mb-4 grid grid-cols-2 items-end gap-2 text-xs sm:flex sm:flex-wrap print:hidden"
    >
      {selects.map(({ name, label, any, choices }) => {
        const value = values[name];
        return (
          <Field key={name} label={label} className="sm:w-44">
            <Select name={name} defaultValue={value} onChange={(event) => event.target.form?.requestSubmit()}>
              <option value="">{any}</option>
              {value && !choices.some((choice) => choice.value === value) && <option value={value}>{value}</option>}
              {choices.map((choice) => (
                <option key={choice.value} value={choice.value}>
                  {choice.label}
                </option>
              ))}
            </Select>
          </Field>
        );
      })}
      <Field label="From (UTC)" className="col-start-1">
        <Input type="date" name="from" min="1970-01-01" max="9999-12-31" defaultValue={values.from?.slice(0, 10)} />
      </Field>
      <Field label="To (UTC)">
        <Input type="date" name="to" min="1970-01-01" max="9999-12-31" defaultValue={values.to?.slice(0, 10)} />
      </Field>
      <Button type="submit" pending={pending}>
        Apply
      </Button>
      {clearHref && (
        <ButtonLink variant="ghost" href={clearHref}>
          Clear
        </ButtonLink>
      )}
    </form>
  );
}
