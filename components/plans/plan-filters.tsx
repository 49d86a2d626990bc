"use client";

import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { usePolled } from "@/components/shell/use-polled";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { planStatuses } from "@/lib/review/plans/model";
import { statusLooks } from "./plan-status";

const TYPING_PAUSE_MS = 250;

interface PlanFiltersProps {
  /** From `plansActivity`. The list refreshes when it changes. */
  activity: { stamp: string };
  /** Parameters to put in the address with the filters, such as a view that was chosen for the reader. */
  keep?: Record<string, string>;
}

export function PlanFilters({ activity, keep }: PlanFiltersProps): ReactNode {
  const [router, pathname, params] = [useRouter(), usePathname(), useSearchParams()];
  const search = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const q = params.get("q") ?? "";
  usePolled("/plans/activity", activity);
  useShortcuts([{ key: "/", description: "Filter the plans", run: () => search.current?.focus() }]);
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (search.current && document.activeElement !== search.current) search.current.value = q;
  }, [q]);

  function set(name: string, value: string): void {
    const next = new URLSearchParams({ ...keep, ...Object.fromEntries(new URLSearchParams(location.search)) });
    next.delete("cursor");
    if (value) next.set(name, value);
    else next.delete(name);
    router.replace(`${pathname}?${next}`, { scroll: false });
  }

  return (
    <div className="flex min-w-0 flex-1 basis-72 gap-2">
      <Input
        ref={search}
        type="search"
        aria-label="Filter plans"
        placeholder="Title, app, author or ref"
        defaultValue={q}
        className="w-0 max-w-sm flex-1"
        onChange={({ target: { value } }) => {
          clearTimeout(timer.current);
          timer.current = setTimeout(() => set("q", value.trim()), TYPING_PAUSE_MS);
        }}
      />
      <Select
        aria-label="Status"
        className="max-sm:w-32"
        value={params.get("status") ?? ""}
        onChange={(event) => set("status", event.target.value)}
      >
        <option value="">Any status</option>
        {planStatuses.map((status) => (
          <option key={status} value={status}>
            {statusLooks[status].label}
          </option>
        ))}
      </Select>
    </div>
  );
}
