import type { ReactNode } from "react";
import { OutcomeBadge } from "@/components/applies/version-review";
import { UtcTime } from "@/components/audit/utc-time";
import { Card, CardHeader } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { withQuery } from "@/lib/insight/audit/filter";
import { REMOVALS_SHOWN, type Removal } from "@/lib/review/explanations/list";
import { ExplanationOf } from "./explanation";

/** They changed the state and left no version, so no row of History shows them. */
export function RemovedHeads({ appId, removals }: { appId: string; removals: Removal[] }): ReactNode {
  if (removals.length === 0) return null;
  const every = withQuery("/audit/report", { app: appId, from: "1970-01-01" });
  return (
    <Card>
      <CardHeader
        title="Removed from the bucket"
        description="Each of these changed the state without a write."
        actions={
          removals.length > REMOVALS_SHOWN && (
            <Link href={every} className="link">
              See all in the change report
            </Link>
          )
        }
      />
      <ul aria-label="Removed from the bucket" className="divide-y">
        {removals.slice(0, REMOVALS_SHOWN).map(({ what, seenAt, ...change }) => (
          <li key={change.changeId} className="px-4 py-2.5">
            <p className="flex flex-wrap items-center gap-x-2">
              <span className="font-medium first-letter:uppercase">{what}</span>
              <OutcomeBadge outcome="unreviewed" />
              <span className="text-fg-subtle text-xs">
                noticed <UtcTime value={seenAt} />
              </span>
            </p>
            <ExplanationOf change={change} of={`the removal of ${what}`} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
