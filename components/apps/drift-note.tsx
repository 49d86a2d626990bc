import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import type { Drift } from "@/lib/insight/health/signals";
import { driftPath } from "@/lib/review/drift/links";
import { lookOfConcern } from "./health-badge";

/** Drifted, accepted or clean, since when, and when it was last checked. */
export function DriftNote({ appId, drift, stacked }: { appId: string; drift: Drift; stacked?: boolean }): ReactNode {
  const { drifted, since, checkedAt, overdue, incomplete, accepted } = drift;
  return (
    <Link href={driftPath(appId)} className="hover:underline">
      {since && checkedAt ? (
        <>
          <span className={drifted ? `font-medium ${lookOfConcern("drifted", { drift }).colour}` : undefined}>
            {drifted ? "Drifted" : accepted > 0 ? "Accepted" : overdue || incomplete ? "Was clean" : "Clean"}
          </span>{" "}
          since <Time value={since} />
          <span className={stacked ? "block text-fg-subtle" : "text-fg-muted"}>
            {stacked ? "Checked" : ", checked"} <Time value={checkedAt} />
            {overdue && <span className="font-medium text-warning">, overdue</span>}
          </span>
        </>
      ) : (
        "No check has succeeded"
      )}
    </Link>
  );
}
