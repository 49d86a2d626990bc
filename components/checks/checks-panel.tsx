"use client";

import type { ReactNode } from "react";
import { useReview } from "@/components/reviews/review-context";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { RetryCallout } from "@/components/ui/retry-callout";
import { Spinner } from "@/components/ui/spinner";
import { Time } from "@/components/ui/time";
import type { CheckStatus } from "@/lib/core/checks/model";
import { differenceInWords, moneyInWords } from "@/lib/core/checks/money";
import { plural } from "@/lib/core/text/words";
import type { CheckJson } from "@/lib/review/check-results/json";
import type { CheckList } from "@/lib/review/checks/list";
import { planPath } from "@/lib/review/plans/links";
import { GrowingList } from "./growing-list";
import { StatusIcon } from "./looks";
import { ResourceName, ResultLine } from "./result-line";
import type { Checks } from "./use-checks";
import { WaiverButton } from "./waiver-button";

const WORST_FIRST: CheckStatus[] = ["failed", "waived", "warned", "passed"];
const FIRST_RESULTS = 3;

function countsOf({ counts: { failed, warned, passed }, cost }: CheckJson): string {
  const parts = [
    failed > 0 && plural(failed, "failure"),
    warned > 0 && plural(warned, "warning"),
    passed && `${passed.toLocaleString("en")} passed`,
    cost && `${differenceInWords(cost)} a month`,
  ];
  return parts.filter(Boolean).join(" · ") || "Nothing reported";
}

function Origin({ check: { attachedBy, attachedAt, carriedFrom } }: { check: CheckJson }): ReactNode {
  const { plan } = useReview();
  if (!carriedFrom)
    return (
      <>
        {attachedBy === null ? "Run by Statehouse" : `Attached by ${attachedBy}`} <Time value={attachedAt} />
      </>
    );
  return (
    <>
      Kept from{" "}
      <Link href={planPath(carriedFrom.planId, { revision: carriedFrom.revision })} className="link">
        {carriedFrom.planId === plan.id ? `revision ${carriedFrom.revision}` : "another plan"}
      </Link>
      , with the same changes
    </>
  );
}

function Estimate({ cost }: { cost: NonNullable<CheckJson["cost"]> }): ReactNode {
  const { before, after, currency, unpriced, resources } = cost;
  const sentences = [
    before !== undefined &&
      after !== undefined &&
      `From ${moneyInWords(before, currency)} to ${moneyInWords(after, currency)} a month.`,
    unpriced > 0 && `It leaves out ${plural(unpriced, "resource")} with no price, or priced by usage.`,
  ];
  return (
    <>
      <p className="py-0.5 text-fg-muted text-xs empty:hidden">{sentences.filter(Boolean).join(" ")}</p>
      <GrowingList items={resources} first={0} noun="resource" label="Cost by resource">
        {({ monthly, ...resource }, index) => (
          <li key={index} className="wrap-anywhere flex gap-3 py-0.5 text-xs">
            <span className="w-28 shrink-0 text-right tabular-nums">{differenceInWords({ monthly, currency })}</span>
            <ResourceName {...resource} />
          </li>
        )}
      </GrowingList>
    </>
  );
}

function CheckItem({ check, refusals }: { check: CheckJson; refusals: CheckList["refusals"] }): ReactNode {
  const { name, status, results, counts, waiver, cost } = check;
  const unkept = counts.failed + counts.warned - results.length;
  return (
    <li aria-label={name} className="flex gap-2.5 px-4 py-2">
      <StatusIcon status={status} className="mt-1 size-4" />
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-3">
          <h3 className="font-medium leading-6">{name}</h3>
          <p className="text-fg-muted text-xs">{countsOf(check)}</p>
          <p className="ml-auto text-fg-muted text-xs max-sm:order-last max-sm:ml-0 max-sm:w-full">
            <Origin check={check} />
          </p>
          <WaiverButton check={check} refusals={refusals} />
        </div>
        {waiver && (
          <p className="wrap-anywhere my-1 whitespace-pre-line border-l-2 pl-2 text-[13px]">
            <span className="text-fg-muted">
              Waived by{" "}
              <span title={waiver.email} className="font-medium text-fg">
                {waiver.by}
              </span>{" "}
              <Time value={waiver.at} />:
            </span>{" "}
            {waiver.reason}
          </p>
        )}
        <GrowingList
          items={results}
          first={status === "waived" ? 0 : FIRST_RESULTS}
          noun="result"
          label={`Results of ${name}`}
        >
          {(result, index) => <ResultLine key={index} check={check} result={result} />}
        </GrowingList>
        {unkept > 0 && (
          <p className="text-fg-muted text-xs">Counted, but too many to keep: {plural(unkept, "more result")}.</p>
        )}
        {cost && <Estimate cost={cost} />}
      </div>
    </li>
  );
}

export function ChecksPanel({ checks: { list, loading, error, retry } }: { checks: Checks }): ReactNode {
  if (error) {
    return (
      <RetryCallout title="This plan’s checks could not be loaded" onRetry={retry}>
        {error}
      </RetryCallout>
    );
  }
  if (!loading && !list?.items.length) return null;
  const groups = WORST_FIRST.map((status) => ({
    status,
    items: list?.items.filter((check) => check.status === status) ?? [],
  })).filter(({ items }) => items.length > 0);
  return (
    <section aria-label="Checks" aria-busy={loading}>
      <Card>
        <div className="flex items-baseline gap-3 border-b bg-subtle px-4 py-2">
          <h2 className="font-semibold">Checks</h2>
          <p className="text-fg-muted text-xs">
            {groups.map(({ status, items }) => `${items.length} ${status}`).join(" · ")}
          </p>
        </div>
        {list ? (
          <ul className="divide-y">
            {groups
              .flatMap(({ items }) => items)
              .map((check) => (
                <CheckItem key={check.name} check={check} refusals={list.refusals} />
              ))}
          </ul>
        ) : (
          <div className="px-4 py-2">
            <Spinner label="Loading" />
          </div>
        )}
      </Card>
    </section>
  );
}
