"use client";

import { clsx } from "clsx";
import { Check, CircleSlash, FileDiff, FileLock2, FileQuestion, Layers, Plug } from "lucide-react";
import type { ReactNode } from "react";
import { lookOf } from "@/components/plans/plan-status";
import { StaleCause } from "@/components/plans/stale-cause";
import { toneClasses } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { CodeBlock } from "@/components/ui/code-block";
import { Link } from "@/components/ui/link";
import { withCode } from "@/components/ui/with-code";
import { listed } from "@/lib/core/text/words";
import type { PlanSummary } from "@/lib/review/plans/json";
import { planPath } from "@/lib/review/plans/links";
import type { StandingVerdict } from "@/lib/review/plans/review-model";
import { tallyOf } from "@/lib/review/plans/unmet-needs";
import { appPath } from "@/lib/state/apps/links";
import { NeededApprovers } from "./approvers";
import { useReview } from "./review-context";

function sentenceOf({ status, result, noChanges, base, standing: { reasons, approvers } }: PlanSummary): string {
  const names = listed(approvers.map(({ name }) => name));
  const approved = names ? `${names} approved` : "was planned";
  if (noChanges && result !== "differs" && (status === "approved" || status === "applied"))
    return "It changes nothing, so it needs no approval.";
  if (status === "approved") return names ? `Approved by ${names}.` : "This app's rule asks for no approval.";
  if (result === "differs")
    return [`The result differs from what ${approved}.`, ...(status === "applied" ? [] : reasons)].join(" ");
  if (status !== "applied") return reasons.join(" ");
  if (result === "as-approved") return names ? `Applied with the approval of ${names}.` : "Applied.";
  if (base.kind === "external")
    return `The job reported success. Statehouse cannot read the state, so it was not compared with what ${approved}.`;
  if (result === "no-state") return `The job reported success, but no state holds what ${approved}.`;
  return `Applied, but the result ${result ? "could not be fully" : "has yet to be"} compared with what ${approved}.`;
}

function isInSentence({ verdict, lapsed, planId }: StandingVerdict, { id, status }: PlanSummary): boolean {
  if (lapsed || planId !== id) return false;
  return verdict === "approve" ? status === "approved" || status === "applied" : status === "changes-requested";
}

function VerdictLine({ given }: { given: StandingVerdict }): ReactNode {
  const { name, email, verdict, lapsed, planId, revision } = given;
  const { plan } = useReview();
  const approved = verdict === "approve";
  const Icon = lapsed ? CircleSlash : approved ? Check : FileDiff;
  return (
    <li className="flex gap-1.5">
      <Icon
        aria-hidden
        className={clsx("mt-px size-3.5 shrink-0", !lapsed && (approved ? "text-success" : "text-danger"))}
      />
      <span>
        <span title={email} className="font-medium text-fg">
          {name}
        </span>
        {lapsed
          ? `’s ${approved ? "approval" : "request for changes"} no longer counts. ${lapsed}`
          : ` ${approved ? "approved" : "requested changes"}`}
        {planId !== plan.id && (
          <>
            {" "}
            <Link href={planPath(planId, { revision })} className="link">
              (read it in the other plan)
            </Link>
          </>
        )}
      </span>
    </li>
  );
}

const BASE_WORDS = {
  assumed: "assumed: it was current at upload",
  confirmed: "confirmed by the plan file",
  mismatch: "already out of date at upload",
  external: "not checked: Statehouse cannot read this state",
};

function Provenance({ plan: { base, app, sha256, providers } }: { plan: PlanSummary }): ReactNode {
  const external = base.kind === "external";
  const unnumbered = base.versionId ? "a version with no serial" : external ? "an unknown state" : "an empty state";
  const state = base.serial === null ? unnumbered : `serial ${base.serial}`;
  const versions = Object.entries(providers ?? {});
  const FileIcon = sha256 ? FileLock2 : FileQuestion;
  return (
    <ul className="space-y-1 text-fg-muted text-xs [&_svg]:mt-px [&_svg]:size-3.5 [&_svg]:shrink-0">
      <li className="flex gap-1.5">
        <Layers aria-hidden />
        <span>
          Planned on{" "}
          {base.versionId ? (
            <Link href={appPath(app.id, { version: base.versionId })} className="link">
              {state}
            </Link>
          ) : (
            state
          )}{" "}
          ({BASE_WORDS[base.kind]})
        </span>
      </li>
      <li className="flex gap-1.5">
        <FileIcon aria-hidden />
        {sha256 ? (
          <span title={`Its SHA-256 is ${sha256}`}>Only the plan file that was submitted can be applied</span>
        ) : (
          <span title="Submit the saved plan file with “statehouse plan submit” to apply it that way.">
            Uploaded as JSON, so <code>statehouse plan apply</code> will not run it
          </span>
        )}
      </li>
      {versions.length > 0 && (
        <li className="flex max-w-sm gap-1.5" title={versions.map((entry) => entry.join(" ")).join("\n")}>
          <Plug aria-hidden />
          <span>
            Providers: {listed(versions.map(([source, version]) => `${source.split("/").at(-1)} ${version}`))}
          </span>
        </li>
      )}
    </ul>
  );
}

export function ApplyCommand({ path, where }: { path: string; where: string }): ReactNode {
  return (
    <div className="space-y-1 pt-1">
      <p className="text-fg-muted text-xs">
        To apply, run this {where}. The pipeline can, and so can an operator with a{" "}
        <Link href="/account" className="link">
          personal token
        </Link>
        .
      </p>
      <CodeBlock className="max-w-md" code={`statehouse plan apply ${path}`} />
    </div>
  );
}

/** Where the plan stands and why, and what an approval of it would be bound to. */
export function StandingPanel(): ReactNode {
  const { plan } = useReview();
  const { status, standing } = plan;
  const { Icon, tone } = lookOf(plan);
  const tally = tallyOf(standing);
  const counting = status === "open" || status === "approved" || status === "changes-requested";
  return (
    <Card className="flex flex-wrap items-start gap-x-8 gap-y-2 px-3 py-2.5">
      <div className="flex min-w-0 flex-1 basis-72 gap-2.5">
        <span className={clsx("grid size-7 shrink-0 place-items-center rounded-full", toneClasses[tone])}>
          <Icon aria-hidden className="size-4" />
        </span>
        <div className="wrap-anywhere min-w-0 space-y-1 pt-1">
          <p role="status" aria-label="Standing" className="font-medium">
            {withCode(sentenceOf(plan))}{" "}
            {plan.result === "differs" && (
              <Link href={`/apps/${plan.app.id}/history`} className="link font-normal">
                See the differences in History
              </Link>
            )}
            {counting && tally && <span className="font-normal text-fg-muted">({tally})</span>}
          </p>
          <StaleCause cause={plan.staleBy} />
          <ul aria-label="Verdicts" className="flex flex-wrap gap-x-4 gap-y-1 text-fg-muted text-xs empty:hidden">
            {standing.verdicts
              .filter((given) => !isInSentence(given, plan))
              .map((given) => (
                <VerdictLine key={given.id} given={given} />
              ))}
          </ul>
          {counting && <NeededApprovers standing={standing} />}
          {status === "approved" && !plan.noChanges && plan.sha256 && (
            <ApplyCommand path="tfplan" where="on the saved plan file" />
          )}
        </div>
      </div>
      <Provenance plan={plan} />
    </Card>
  );
}
