import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import { plural } from "@/lib/core/text/words";
import { countLabels } from "@/lib/insight/audit/change-words";
import type { ChangeReport } from "@/lib/insight/audit/report";
import { type ReviewOutcome, reviewOutcomes } from "@/lib/review/attribution/outcomes";

const CONCERNS: ReviewOutcome[] = ["unreviewed", "differs"];

function unreviewedInWords({ unreviewed: { unexplained, explained, signedOff } }: ChangeReport): string {
  const counts = { "not explained": unexplained, "explained, not signed off": explained, "signed off": signedOff };
  return Object.entries(counts)
    .map(([words, count]) => `${count.toLocaleString("en")} ${words}`)
    .join(" · ");
}

export function ReportSummary({ report }: { report: ChangeReport }): ReactNode {
  const { counts, total, offset, items, unreadApps, externalApps } = report;
  const others = reviewOutcomes.filter(
    (outcome) => !CONCERNS.includes(outcome) && (outcome === "as-approved" || counts[outcome] > 0),
  );
  return (
    <div className="mb-4 space-y-3">
      <dl className="grid grid-cols-[repeat(auto-fit,minmax(8.5rem,1fr))] gap-2">
        {[...CONCERNS, ...others].map((outcome) => (
          <div
            key={outcome}
            className={clsx(
              "rounded-lg border px-3 py-2",
              CONCERNS.includes(outcome) && counts[outcome] > 0 ? "border-danger/30 bg-danger-soft" : "bg-surface",
              outcome === "unreviewed" && counts.unreviewed > 0 && "col-span-2",
            )}
          >
            <dt className="text-fg-muted text-xs">{countLabels[outcome]}</dt>
            <dd className="font-semibold text-2xl tabular-nums">{counts[outcome].toLocaleString("en")}</dd>
            {outcome === "unreviewed" && counts.unreviewed > 0 && (
              <dd className="text-xs">{unreviewedInWords(report)}</dd>
            )}
          </div>
        ))}
      </dl>
      {unreadApps > 0 && (
        <Callout tone="warning" title="This report may be incomplete">
          The history of {plural(unreadApps, "app")} is not fully read. Reload once sync has finished; the Apps page
          shows any that cannot be read.
        </Callout>
      )}
      {externalApps > 0 && (
        <Callout title={`Statehouse cannot read the state of ${plural(externalApps, "app")}`}>
          There, only runs of <code className="text-xs">statehouse plan apply</code> are listed. Any other change is not
          seen, and so not counted as unreviewed.
        </Callout>
      )}
      {items.length > 0 && items.length < total && (
        <Callout title={`This part lists changes ${offset + 1} to ${offset + items.length} of ${total}`}>
          The counts cover the whole period. Print each part, or take the CSV, which holds every change.
        </Callout>
      )}
    </div>
  );
}
