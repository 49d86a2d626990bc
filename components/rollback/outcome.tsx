import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardBody } from "@/components/ui/card";
import { Time } from "@/components/ui/time";
import { diffPath, rollbackPath } from "@/lib/state/apps/links";
import type { Impact } from "@/lib/writes/rollback/impact";
import { riskWords } from "@/lib/writes/rollback/model";
import type { Rollback } from "@/lib/writes/rollback/tables";
import { LeftOrphaned } from "./consequences";

export function RequestFacts({ rollback }: { rollback: Rollback }): ReactNode {
  const { requester, confirmer, createdAt, reason, accepted } = rollback;
  const facts: [string, ReactNode][] = [
    ["Asked by", requester.actor.name],
    ["When", <Time key="when" value={createdAt} absolute />],
    ["Reason", reason],
    ["Agreed to", accepted.map((risk) => riskWords[risk].consent).join(". ")],
    ["Confirmed by", confirmer?.actor.name],
  ];
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-fg-subtle">{name}</dt>
            <dd className="wrap-anywhere whitespace-pre-wrap">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function Verdict({ rollback: { status, toLabel, serial, problem, unsettled } }: { rollback: Rollback }): ReactNode {
  if (status === "done") {
    return (
      <Callout
        tone={problem || unsettled ? "warning" : "success"}
        title={`Rolled back to ${toLabel}, as serial ${serial}`}
      >
        {unsettled && "The digest or the release of the lock is still owed, and Statehouse keeps trying. "}
        {problem ?? "No infrastructure has changed. Run a plan next, and read it before you apply."}
      </Callout>
    );
  }
  if (status === "running") {
    return (
      <Callout tone="warning" title={`The rollback to ${toLabel} has not finished`}>
        The state is wholly the old or the new one. This page changes as soon as Statehouse knows which. {problem}
      </Callout>
    );
  }
  if (status === "failed") {
    return (
      <Callout tone="danger" title={`The rollback to ${toLabel} failed`}>
        {problem} {unsettled && "Its lock may still be held, and Statehouse keeps trying to release it."}
      </Callout>
    );
  }
  return (
    <Callout
      title={`The request to roll back to ${toLabel} ${status === "cancelled" ? "was cancelled" : "has lapsed"}`}
    >
      {status === "awaiting" && "The state has changed since it was made. "}Nothing was written.
    </Callout>
  );
}

interface OutcomeProps {
  rollback: Rollback;
  /** The head that it replaced held a readable state. */
  undoable: boolean;
  impact: Impact | undefined;
}

export function Outcome({ rollback, undoable, impact }: OutcomeProps): ReactNode {
  const { appId, status, versionId, expectedHead, toVersionId } = rollback;
  return (
    <div className="max-w-3xl space-y-3">
      <Verdict rollback={rollback} />
      <Card>
        <CardBody>
          <RequestFacts rollback={rollback} />
        </CardBody>
      </Card>
      {impact && <LeftOrphaned impact={impact} />}
      <div className="flex flex-wrap gap-2">
        <ButtonLink href={`/apps/${appId}/history`}>Back to history</ButtonLink>
        {versionId && <ButtonLink href={diffPath(appId, versionId)}>See what changed</ButtonLink>}
        {status === "done" && undoable && expectedHead && (
          <ButtonLink href={rollbackPath(appId, expectedHead)}>Undo</ButtonLink>
        )}
        {status !== "done" && status !== "running" && (
          <ButtonLink href={rollbackPath(appId, toVersionId)}>Preview again</ButtonLink>
        )}
      </div>
      {status === "done" && !undoable && (
        <p className="text-fg-muted">
          There is no undo, since what it replaced was not a readable state. You can roll back to any other version.
        </p>
      )}
    </div>
  );
}
