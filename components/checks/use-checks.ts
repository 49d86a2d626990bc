"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Pin } from "@/components/diff/annotations";
import { useReview } from "@/components/reviews/review-context";
import type { Cost } from "@/lib/core/checks/model";
import type { CheckJson } from "@/lib/review/check-results/json";
import type { CheckList } from "@/lib/review/checks/list";

/** Each is drawn in full, inside its folded group. The panel lists every result, and links to its row. */
const MOST_PINS = 200;

export type Result = CheckJson["results"][number];

export interface OnRow {
  results: { check: CheckJson; result: Result }[];
  cost?: Cost;
}

export interface Checks {
  /** Undefined until they have arrived, or if there are none. */
  list: CheckList | undefined;
  loading: boolean;
  error: string | undefined;
  retry(): void;
  byAddress: ReadonlyMap<string, OnRow>;
  pins: readonly Pin[];
}

export function blocks({ check, result }: OnRow["results"][number]): boolean {
  return result.failed && check.status === "failed";
}

/** The estimate that the plan's standing uses is the highest. */
function mainEstimate(checks: CheckJson[]): CheckJson["cost"] | undefined {
  return checks.flatMap(({ cost }) => cost ?? []).sort((a, b) => b.monthly - a.monthly)[0];
}

function place(checks: CheckJson[]): Pick<Checks, "byAddress" | "pins"> {
  const byAddress = new Map<string, OnRow>();
  const rowAt = (address: string): OnRow => {
    const row = byAddress.get(address) ?? { results: [] };
    byAddress.set(address, row);
    return row;
  };
  const all = checks.flatMap((check) => check.results.map((result) => ({ check, result })));
  for (const one of [...all.filter(blocks), ...all.filter((other) => !blocks(other))])
    if (one.result.address && !one.result.unchanged) rowAt(one.result.address).results.push(one);
  const pins = [...byAddress.keys()].slice(0, MOST_PINS).map((key) => ({ key }));
  const estimate = mainEstimate(checks);
  for (const { address, monthly } of estimate?.resources ?? [])
    if (address && estimate) rowAt(address).cost = { monthly, currency: estimate.currency };
  return { byAddress, pins };
}

/** The checks of the revision being read. `masking` differs once the app has been masked again. */
export function useChecks(masking: string): Checks {
  const { plan, reading, timeline } = useReview();
  // Whatever changes a check is told in the timeline, which is polled. Results can be many, so they are not.
  const news = timeline.filter(({ kind }) => kind === "note" || kind === "revision").length;
  const expected = plan.standing.checks.length > 0;
  const { data, error, isLoading, refetch } = useQuery<CheckList>({
    queryKey: [`/plans/${plan.id}/checks?revision=${reading.revision}`, news, plan.status, masking],
    enabled: expected || reading.revision !== plan.latestRevision,
    placeholderData: keepPreviousData,
  });
  const placed = useMemo(() => place(data?.items ?? []), [data]);
  return { list: data, loading: isLoading && expected, error: error?.message, retry: () => void refetch(), ...placed };
}
