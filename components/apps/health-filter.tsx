import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { type HealthFilter as Filter, healthFilters, healthLabels } from "@/lib/insight/health/model";
import type { Overview } from "@/lib/insight/health/overview";
import { healthLooks } from "./health-badge";

interface HealthFilterProps {
  counts: Overview["counts"];
  chosen: readonly Filter[];
  hrefOf: (health: Filter[]) => string;
}

function Choice({ href, current, children }: { href: string; current: boolean; children: ReactNode }): ReactNode {
  return (
    <Link
      href={href}
      scroll={false}
      aria-current={current || undefined}
      className="inline-flex h-7 items-center gap-1.5 rounded-md px-2 font-medium text-[13px] text-fg-muted hover:bg-muted hover:text-fg aria-[current]:bg-muted aria-[current]:text-fg aria-[current]:ring aria-[current]:ring-line-strong"
    >
      {children}
    </Link>
  );
}

/** A filter that is on is shown even when no app meets it. */
export function HealthFilter({ counts, chosen, hrefOf }: HealthFilterProps): ReactNode {
  return (
    <nav aria-label="Filter by health" className="flex flex-wrap gap-1 border-b px-3 py-1.5">
      <Choice href={hrefOf([])} current={chosen.length === 0}>
        Any health
      </Choice>
      {healthFilters.map((filter) => {
        const { Icon, colour } = healthLooks[filter];
        const [count, current] = [counts[filter] ?? 0, chosen.includes(filter)];
        return (
          ((count > 0 && filter !== "retired") || current) && (
            <Choice
              key={filter}
              href={hrefOf(current ? chosen.filter((one) => one !== filter) : [filter])}
              current={current}
            >
              <Icon aria-hidden className={`size-3.5 ${colour}`} />
              {healthLabels[filter]} <span className="font-normal tabular-nums">{count.toLocaleString("en")}</span>
            </Choice>
          )
        );
      })}
    </nav>
  );
}
