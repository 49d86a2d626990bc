import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardBody } from "@/components/ui/card";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import { diffPath, rollbackPath, undoPath } from "@/lib/state/apps/links";
import type { Impact } from "@/lib/writes/rollback/impact";
import { extentLabel, riskWords } from "@/lib/writes/rollback/model";
import type { Rollback } from "@/lib/writes/rollback/tables";
import { NO_TICKS, spelledOut } from "@/lib/writes/rollback/ticks";
import { LeftOrphaned } from "./consequences";

function Ticked({ addresses }: { addresses: string[] }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <code tabIndex={0} className="block max-h-44 overflow-y-auto text-xs leading-5">
      {addresses.join("\n")}
    </code>
  );
}

export function RequestFacts({ rollback }: { rollback: Rollback }): ReactNode {
  const { requester, confirmer, createdAt, reason, accepted, ticked } = rollback;
  const facts: [string, ReactNode][] = [
    ["Asked by", requester.actor.name],
    ["When", <Time key="when" value={createdAt} absolute />],
    ["Reason", reason],
    ["Only", ticked && <Ticked key="only" addresses={ticked.address} />],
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

function Verdict({ rollback }: { rollback: Rollback }): ReactNode {
  const { status, selection, serial, problem, unsettled } = rollback;
  const what = extentLabel(rollback);
  const [done, noun, verb] = selection
    ? ["Restored", "restore of", "restore"]
    : ["Rolled back to", "rollback to", "roll back to"];
  if (status === "done") {
    return (
      <Callout tone={problem || unsettled ? "warning" : "success"} title={`${done} ${what}, as serial ${serial}`}>
        {unsettled &&
          "Terraform may not be able to use it yet: its lock or digest is not cleared up. Statehouse keeps trying. "}
        {problem ?? "No infrastructure has changed. Run a plan next, and read it before you apply."}
      </Callout>
    );
  }
  if (status === "running") {
    return (
      <Callout tone="warning" title={`The ${noun} ${what} has not finished`}>
        The state is wholly the old or the new one. This page changes as soon as Statehouse knows which.{" "}
        {withCode(problem)}
      </Callout>
    );
  }
  if (status === "failed") {
    return (
      <Callout tone="danger" title={`The ${noun} ${what} failed`}>
        {withCode(problem)} {unsettled && "Its lock may still be held, and Statehouse keeps trying to release it."}
      </Callout>
    );
  }
  return (
    <Callout title={`The request to ${verb} ${what} ${status === "cancelled" ? "was cancelled" : "is out of date"}`}>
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

/** With the same ticks if a URL has room for them, and never as a whole rollback. */
function previewAgainPath({ appId, toVersionId, ticked }: Rollback): string {
  const path = rollbackPath(appId, toVersionId);
  return ticked ? `${path}&${new URLSearchParams(spelledOut(ticked.address) ?? { ticks: NO_TICKS })}` : path;
}

export function Outcome({ rollback, undoable, impact }: OutcomeProps): ReactNode {
  const { appId, status, versionId, expectedHead, selection } = rollback;
  const undoHref = selection
    ? versionId && undoPath(appId, versionId)
    : expectedHead && rollbackPath(appId, expectedHead);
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
        {status === "done" && undoable && undoHref && <ButtonLink href={undoHref}>Undo</ButtonLink>}
        {status !== "done" && status !== "running" && (
          <ButtonLink href={previewAgainPath(rollback)}>Preview again</ButtonLink>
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
