import { clsx } from "clsx";
import { CircleCheck, CircleHelp, ExternalLink, GitBranch, GitCommitHorizontal, Radar } from "lucide-react";
import type { ReactNode } from "react";
import { toneClasses } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { Fact } from "@/components/ui/fact";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { plural } from "@/lib/core/text/words";
import type { DriftSummary } from "@/lib/review/drift/json";
import { ScheduleButton } from "./schedule-button";
import { intervalInWords } from "./words";

type Summary = Omit<DriftSummary, "findings">;

function Headline({ summary: { drifted, since, overdue, problem, counts } }: { summary: Summary }): ReactNode {
  if (drifted === null || !since) return "Not known";
  const when = <Time value={since} absolute />;
  if (drifted) return <>Drifted since {when}</>;
  if (counts.accepted > 0) return "No drift but what is accepted";
  return overdue || problem ? "Clean when last checked" : <>Clean since {when}</>;
}

function countsInWords({ counts: { outside, unapplied, accepted }, checkedAt }: Summary): string {
  if (!checkedAt) return "No plan has shown yet whether it has drifted.";
  return [
    outside > 0 && `${plural(outside, "resource")} changed outside Terraform.`,
    accepted > 0 && `The drift of ${plural(accepted, "attribute")} is accepted.`,
    unapplied === null && "This check cannot say what is not yet applied.",
    unapplied && `${plural(unapplied, "resource has", "resources have")} changes that are not yet applied.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function Standing({ summary, mayEdit }: { summary: Summary; mayEdit: boolean }): ReactNode {
  const { app, drifted, severity, checkedAt, overdue, problem, dueAt, scheduled, everyHours, submittedBy, origin } =
    summary;
  const isUnsure = drifted === null || overdue || problem !== null;
  const Icon = drifted ? Radar : isUnsure ? CircleHelp : CircleCheck;
  const tone = drifted ? (severity === "high" ? "danger" : "warning") : isUnsure ? "neutral" : "success";
  const commit = origin.commit?.replace(/.*\//, "").slice(0, 7);
  return (
    <Card className="flex flex-wrap items-start gap-3 p-4">
      <span className={clsx("grid size-8 shrink-0 place-items-center rounded-full", toneClasses[tone])}>
        <Icon aria-hidden className="size-4" />
      </span>
      <div role="status" aria-label="Drift" className="wrap-anywhere min-w-0 flex-1 basis-56 space-y-0.5">
        <h2 className="font-semibold text-base">
          <Headline summary={summary} />
        </h2>
        <p className="text-fg-muted empty:hidden">{countsInWords(summary)}</p>
        <div className="flex flex-wrap gap-x-4 gap-y-0.5 pt-1 text-fg-subtle text-xs">
          {checkedAt && (
            <span>
              Last checked <Time value={checkedAt} /> by {submittedBy}
            </span>
          )}
          {origin.ref && <Fact Icon={GitBranch}>{origin.ref.replace(/^refs\/heads\//, "")}</Fact>}
          {commit && <Fact Icon={GitCommitHorizontal}>{commit}</Fact>}
          {origin.ciUrl && (
            <Fact Icon={ExternalLink} href={origin.ciUrl}>
              CI run
            </Fact>
          )}
          {!scheduled && <span>No more checks are expected</span>}
          {scheduled && everyHours !== null && <span>Expected {intervalInWords(everyHours)}</span>}
          {dueAt && !overdue && (
            <span>
              Overdue after <Time value={dueAt} absolute />
            </span>
          )}
        </div>
      </div>
      {mayEdit && <ScheduleButton appId={app.id} scheduled={scheduled} everyHours={everyHours} />}
    </Card>
  );
}

export function Warnings({
  summary: { app, overdue, dueAt, problem, writtenSince, drifted },
}: {
  summary: Summary;
}): ReactNode {
  return (
    <>
      {overdue && dueAt && (
        <Callout tone="warning" title="The check is overdue">
          A plan of the whole app was due by <Time value={dueAt} absolute />, so new drift would go unseen. Look at the
          scheduled job, or have an operator change the schedule.
        </Callout>
      )}
      {problem && (
        <Callout tone="warning" title="The latest check could not show that this app is clean">
          {problem.message} That was <Time value={problem.at} />. Such a plan can add drift, and clears none.
        </Callout>
      )}
      {writtenSince && (
        <Callout>
          The state has been{" "}
          <Link href={`/apps/${app.id}/history`} className="link">
            written since this check
          </Link>
          {drifted ? ", so an apply may have undone some of this." : "."} The next check will tell how things stand.
        </Callout>
      )}
    </>
  );
}
