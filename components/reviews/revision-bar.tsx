"use client";

import { Network } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Select } from "@/components/ui/select";
import { plural } from "@/lib/core/text/words";
import { planPath } from "@/lib/review/plans/links";
import type { Reading } from "@/lib/review/plans/screen";
import { useReview } from "./review-context";

export function RevisionPicker(): ReactNode {
  const { plan, revisions, reading } = useReview();
  const router = useRouter();
  const show = (next: Reading): void => router.push(planPath(plan.id, next), { scroll: false });
  const numbers = revisions.map(({ revision }) => revision).reverse();
  const at = reading.revision === plan.latestRevision ? "" : `?revision=${reading.revision}`;
  return (
    <>
      {numbers.length > 1 && (
        <>
          <Select
            aria-label="Revision"
            value={reading.revision}
            onChange={(event) => show({ revision: Number(event.target.value) })}
          >
            {numbers.map((number) => (
              <option key={number} value={number}>
                {`Revision ${number}${number === plan.latestRevision ? " (latest)" : ""}`}
              </option>
            ))}
          </Select>
          <Select
            aria-label="Compare with"
            value={reading.since ?? 0}
            onChange={(event) => show({ revision: reading.revision, since: Number(event.target.value) })}
          >
            <option value={0}>Whole plan</option>
            {numbers
              .filter((number) => number !== reading.revision)
              .map((number) => (
                <option key={number} value={number}>{`Changes from ${number}`}</option>
              ))}
          </Select>
        </>
      )}
      <ButtonLink href={`/plans/${plan.id}/graph${at}`}>
        <Network aria-hidden /> Graph
      </ButtonLink>
    </>
  );
}

/** Says when the diff below is not the whole of the latest revision. */
export function ReadingNotices(): ReactNode {
  const { plan, reading, reader, changeCount } = useReview();
  const { revision, since } = reading;
  const latest = plan.latestRevision;
  const reviewed = plan.standing.verdicts.find(({ id, planId }) => id === reader.id && planId === plan.id)?.revision;
  const { high } = plan.findingCounts;
  return (
    <>
      {revision < latest && (
        <Callout
          tone="warning"
          title={`You are reading revision ${revision}. Revision ${latest} is the latest.`}
          actions={
            <ButtonLink size="sm" href={planPath(plan.id, { revision: latest })}>
              Open revision {latest}
            </ButtonLink>
          }
        />
      )}
      {since && (
        <Callout
          title={since === reviewed ? "Changes since your review" : `Changes from revision ${since} to ${revision}`}
          actions={
            <ButtonLink size="sm" href={planPath(plan.id, { revision })}>
              Show the whole plan
            </ButtonLink>
          }
        >
          This compares the outcome of revision {since} with that of revision {revision}. The totals are for the whole
          of revision {revision}, which has {plural(changeCount, "change")} and{" "}
          {high > 0 ? <strong>{plural(high, "high finding")}</strong> : "no high finding"}.{" "}
          {plan.unjudged ? `${plural(plan.unjudged, "change")} not assessed for risk.` : null}
        </Callout>
      )}
    </>
  );
}
