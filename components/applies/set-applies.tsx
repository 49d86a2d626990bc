"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSet } from "@/components/change-sets/set-context";
import { POLL_MS } from "@/components/shell/use-polled";
import { Card, CardHeader } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { plural } from "@/lib/core/text/words";
import type { ApplySummary } from "@/lib/review/gate/report-json";
import { planPath } from "@/lib/review/plans/links";
import { countsInWords } from "./progress-words";
import { StepBar } from "./step-bar";

function ApplyRow({ apply, label }: { apply: ApplySummary; label: string }): ReactNode {
  const { planId, counts, firstError, problem, state } = apply;
  return (
    <li className="space-y-1 px-4 py-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Link
          href={`${planPath(planId)}#apply`}
          className="wrap-anywhere mr-auto font-semibold hover:text-accent hover:underline"
        >
          {label}
        </Link>
        <span className="text-fg-muted text-xs">{counts ? countsInWords(counts, apply) : "No resource reported"}</span>
        {counts && <StepBar counts={counts} className="w-full sm:w-32" />}
      </div>
      {state !== "running" && (
        <p className="wrap-anywhere text-danger text-xs">{firstError ?? `The apply failed: ${problem}.`}</p>
      )}
    </li>
  );
}

/** The set's applies that are running or have failed. The list of apps tells of the rest. */
export function SetApplies(): ReactNode {
  const { set, plans } = useSet();
  const count = (status: string): number => plans.filter((plan) => plan.status === status && !plan.noChanges).length;
  const unfinished = plans.filter(({ status }) => status === "applying" || status === "failed");
  const { data } = useQuery<{ applies: ApplySummary[] }>({
    queryKey: [`/change-sets/${set.id}/progress`, unfinished.map(({ id, status }) => id + status).join()],
    enabled: unfinished.length > 0,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (count("applying") > 0 || state.status === "error") && POLL_MS,
  });
  const rows = unfinished.flatMap(({ id, label }) => {
    const apply = data?.applies.find(({ planId, state }) => planId === id && state !== "succeeded");
    return apply ? <ApplyRow key={id} apply={apply} label={label} /> : [];
  });
  if (rows.length === 0) return null;
  const changing = plans.filter(({ noChanges }) => !noChanges).length;
  const others = [
    count("applying") > 0 && `${count("applying")} applying`,
    count("failed") > 0 && `${count("failed")} failed`,
  ];
  return (
    <section aria-label="Applies">
      <Card>
        <CardHeader
          title={[`${count("applied")} of ${plural(changing, "app")} applied`, ...others].filter(Boolean).join(", ")}
        />
        <ul className="divide-y">{rows}</ul>
      </Card>
    </section>
  );
}
