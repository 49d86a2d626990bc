"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useReview } from "@/components/reviews/review-context";
import { POLL_MS } from "@/components/shell/use-polled";
import { messageOf } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardHeader } from "@/components/ui/card";
import type { StepCounts, StepState } from "@/lib/core/applies/model";
import type { ApplyDetail } from "@/lib/review/gate/report-json";
import { ApplyErrors } from "./apply-errors";
import { ApplySteps, StepIcon } from "./apply-steps";
import { elapsed, statesIn, stateWords, totalOf } from "./progress-words";
import { StepBar } from "./step-bar";

const PAGE = 10;

interface Listing {
  state?: StepState;
  offset: number;
}

function titleOf({ state, seconds }: ApplyDetail): string {
  if (state === "running") return `Applying for ${elapsed(seconds)}`;
  if (state === "lost") return "The apply stopped reporting";
  return `The apply ${state === "succeeded" ? "took" : "failed after"} ${elapsed(seconds)}`;
}

function noteOn({ state, counts, errors, problem }: ApplyDetail): string | undefined {
  if (state === "running") return counts ? undefined : "No resource has been reported yet.";
  if (state === "succeeded") return undefined;
  if (state === "lost") return "It may still be running. Check the job before you plan again.";
  return [
    problem?.startsWith("exit status") === false && `${problem.replace(/^i/, "I")}.`,
    errors.length === 0 ? "The job sent no error: see its log." : "Secrets are masked, and long errors are cut.",
    !counts && "It reported no progress by resource. History shows any change to the state.",
  ]
    .filter(Boolean)
    .join(" ");
}

interface ProgressProps {
  apply: ApplyDetail;
  counts: StepCounts;
  listing: Listing;
  onList(listing: Listing): void;
}

function Progress({ apply, counts, listing, onList }: ProgressProps): ReactNode {
  const { state: chosen, offset } = listing;
  const total = chosen ? counts[chosen] : totalOf(counts);
  const listed = apply.state !== "succeeded" || chosen !== undefined;
  const states = statesIn(counts);
  return (
    <>
      <div className="space-y-2 px-4 pt-3 pb-2">
        <StepBar counts={counts} />
        <fieldset aria-label="Show only" className="-mx-2 flex flex-wrap gap-x-1">
          {(chosen && !states.includes(chosen) ? [...states, chosen] : states).map((state) => (
            <Button
              key={state}
              variant="ghost"
              size="sm"
              aria-pressed={state === chosen}
              className="aria-pressed:bg-muted aria-pressed:text-fg"
              onClick={() => onList({ state: state === chosen ? undefined : state, offset: 0 })}
            >
              <StepIcon state={state} /> {counts[state].toLocaleString("en")} {stateWords(state, apply)}
            </Button>
          ))}
        </fieldset>
      </div>
      {listed && <ApplySteps apply={apply} />}
      {listed && (total > PAGE || offset > 0) && (
        <div className="flex items-center justify-end gap-2 border-t px-4 py-1.5 text-fg-muted text-xs">
          {offset < total && `${offset + 1}–${Math.min(total, offset + PAGE)} of ${total.toLocaleString("en")}`}
          <Button
            size="sm"
            aria-disabled={offset === 0}
            onClick={() => onList({ ...listing, offset: Math.max(0, offset - PAGE) })}
          >
            Previous
          </Button>
          <Button
            size="sm"
            aria-disabled={offset + PAGE >= total}
            onClick={() => offset + PAGE < total && onList({ ...listing, offset: offset + PAGE })}
          >
            Next
          </Button>
        </div>
      )}
    </>
  );
}

/** The apply of the revision on screen: how far it is, or why it failed and what it left undone. */
export function ApplyPanel(): ReactNode {
  const { plan, reading, timeline } = useReview();
  const [listing, setListing] = useState<Listing>({ offset: 0 });
  const { state, offset } = listing;
  const query = `revision=${reading.revision}&limit=${PAGE}&offset=${offset}${state ? `&state=${state}` : ""}`;
  const events = timeline.filter(({ kind, revision }) => kind.startsWith("appl") && revision >= reading.revision);
  const { data, error } = useQuery<{ apply: ApplyDetail | null }>({
    // A job that fell silent may report after all, which the timeline then tells.
    queryKey: [`/plans/${plan.id}/progress?${query}`, events.length],
    enabled: events.some(({ kind, revision }) => kind === "apply-started" && revision === reading.revision),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state: { data: last, status } }) =>
      (status === "error" || last?.apply?.state === "running") && POLL_MS,
  });
  const apply = data?.apply;
  if (!apply)
    return error && <Callout tone="warning">The apply’s progress could not be loaded. {messageOf(error)}</Callout>;
  if (apply.state === "succeeded" && !apply.counts) return null;
  return (
    <section id="apply" aria-label="Apply" className="scroll-mt-16">
      <Card className="[&>:last-child]:border-b-0">
        <CardHeader title={titleOf(apply)} description={noteOn(apply)} />
        <ApplyErrors errors={apply.errors} errorCount={apply.errorCount} />
        {apply.counts && <Progress apply={apply} counts={apply.counts} listing={listing} onList={setListing} />}
      </Card>
    </section>
  );
}
