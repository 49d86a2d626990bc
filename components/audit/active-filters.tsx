import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { revealInvisible } from "@/lib/core/diff-view/text";
import { type AuditFilter, type ReportFilter, withQuery } from "@/lib/insight/audit/filter";
import { momentInWords, presetPeriod, presets } from "@/lib/insight/audit/period";

type Filter = AuditFilter & ReportFilter;

/** Every filter needs a name here, so none can be on and unseen. */
const names: Record<keyof Filter, string> = {
  actor: "By",
  about: "Access of",
  app: "App",
  pattern: "Apps",
  kind: "Kind",
  action: "Action",
  outcome: "Outcome",
  period: "Period",
  from: "From",
  to: "To",
};

interface ActiveFiltersProps {
  path: string;
  values: Filter;
  /** For values that are ids or codes. */
  words: Partial<Record<keyof Filter, string>>;
}

function timesInWords({ period, from, to }: Filter): ActiveFiltersProps["words"] {
  const ends = period && presetPeriod(period);
  return {
    period: ends && `${presets[period]}, ${ends.from} to ${ends.to} UTC`,
    from: from && momentInWords(from),
    to: to && momentInWords(to),
  };
}

export function ActiveFilters({ path, values, words }: ActiveFiltersProps): ReactNode {
  const on = (Object.keys(names) as (keyof Filter)[]).filter((name) => values[name]);
  if (on.length === 0) return null;
  const shown = { ...timesInWords(values), ...words };
  return (
    <ul aria-label="Filters that are on" className="mb-3 flex flex-wrap items-center gap-1.5 text-xs">
      {on.map((name) => {
        const text = revealInvisible(shown[name] ?? values[name] ?? "");
        return (
          <li key={name} className="flex min-w-0 items-center rounded-md bg-accent-soft pl-2 text-accent">
            <span className="wrap-anywhere min-w-0 py-1 print:pr-2">
              {names[name]}: <span className="font-medium">{text}</span>
            </span>
            <Link
              href={withQuery(path, { ...values, [name]: undefined })}
              aria-label={`Remove the filter ${names[name]}: ${text}`}
              className="grid size-6 shrink-0 place-items-center rounded-md hover:bg-accent/15 print:hidden"
            >
              <X aria-hidden className="size-3.5" />
            </Link>
          </li>
        );
      })}
      {on.length > 1 && (
        <li className="print:hidden">
          <Link href={path} className="link px-1">
            Clear all
          </Link>
        </li>
      )}
    </ul>
  );
}
