"use client";

import { usePathname, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Select } from "@/components/ui/select";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { VersionChoice } from "@/lib/state/browse/choices";

interface VersionPickerProps {
  label: string;
  choices: VersionChoice[];
  value: string | undefined;
  /** The query parameter that it sets. */
  parameter: string;
  /** Parameters to fix at their present meaning, when the URL leaves them to defaults. */
  keep?: Record<string, string>;
}

export function VersionPicker({ label, choices, value, parameter, keep }: VersionPickerProps): ReactNode {
  const router = useRouter();
  const pathname = usePathname();
  // The server does not know the reader's time zone.
  const inBrowser = useHydrated();
  const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

  function choose(id: string): void {
    const query = new URLSearchParams(window.location.search);
    for (const [name, kept] of Object.entries({ ...keep, [parameter]: id })) query.set(name, kept);
    router.push(`${pathname}?${query}`);
  }

  return (
    <Select aria-label={label} value={value ?? ""} onChange={(event) => choose(event.target.value)} className="w-80">
      {value === undefined && <option value="">no state</option>}
      {choices.map((choice) => (
        <option key={choice.id} value={choice.id}>
          {`${choice.label}${choice.head ? " (current)" : ""}${choice.gone ? " (expired)" : ""}${inBrowser ? ` · ${dates.format(choice.storedAt)}` : ""}`}
        </option>
      ))}
    </Select>
  );
}
