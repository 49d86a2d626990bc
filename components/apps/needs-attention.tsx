import { GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import { RefusedWrites } from "@/components/backend/refused-writes";
import { AnomalyList } from "@/components/estate/anomaly-list";
import { ChangeSummary } from "@/components/history/change-summary";
import { PendingRollbacks } from "@/components/rollback/pending-rollbacks";
import { Badge } from "@/components/ui/badge";
import { Card, CardHeader } from "@/components/ui/card";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import type { Actor } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import { type AwaitedReview, listAwaiting } from "@/lib/insight/health/awaiting";
import type { TroubleKind } from "@/lib/insight/health/model";
import type { Alarms, Overview } from "@/lib/insight/health/overview";
import type { Context } from "@/lib/platform/runtime/context";
import { lookOfConcern } from "./health-badge";
import { LeftState } from "./left-state";
import { Remedies } from "./remedies";

/** Each follows an app's name. */
const headlines: Record<TroubleKind, string> = {
  deleted: "lost its state",
  failed: "failed to apply",
  unreadable: "is unreadable",
  unreviewed: "changed without review",
  drifted: "has drifted",
  locked: "is locked",
};

interface LineProps {
  icon: ReactNode;
  href: string;
  title: ReactNode;
  at: Date | null;
  detail: string;
  aside?: ReactNode;
  children?: ReactNode;
}

function Line({ icon, href, title, at, detail, aside, children }: LineProps): ReactNode {
  return (
    <li className="relative flex items-start gap-2.5 px-4 py-2 hover:bg-subtle/60 [&>svg]:mt-0.5 [&>svg]:size-4 [&>svg]:shrink-0">
      {icon}
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1">
        <div className="wrap-anywhere min-w-0 flex-1 basis-64">
          <Link data-row href={href} className="mr-2 font-semibold after:absolute after:inset-0">
            {title}
          </Link>
          {at && <Time value={at} className="whitespace-nowrap text-fg-subtle text-xs" />}
          <p className="line-clamp-2 text-[13px] text-fg-muted">{withCode(detail)}</p>
          {children}
        </div>
        <div className="flex flex-wrap items-center gap-2 empty:hidden [&>a]:relative [&>button]:relative">{aside}</div>
      </div>
    </li>
  );
}

function More({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <li className="py-1.5 pr-4 pl-10.5 text-[13px]">
      <Link href={href} className="link">
        {children}
      </Link>
    </li>
  );
}

function Troubled({ actor, alarms: { kind, total, first } }: { actor: Actor; alarms: Alarms }): ReactNode {
  return (
    <>
      {first.map(({ app, trouble }) => {
        const { Icon, colour } = lookOfConcern(kind, app.signals);
        const summary = kind === "unreviewed" && app.signals.unreviewed?.summary;
        return (
          <Line
            key={app.id}
            icon={<Icon aria-hidden className={colour} />}
            href={trouble.href}
            title={`${appLabel(app)} ${headlines[kind]}`}
            at={trouble.since}
            detail={trouble.detail}
            aside={
              <>
                {summary && <ChangeSummary summary={summary} />}
                <Remedies actor={actor} app={app} kind={kind} signals={app.signals} />
              </>
            }
          >
            {kind === "unreviewed" && <LeftState left={app.left} limit={3} />}
          </Line>
        );
      })}
      {total > first.length && (
        <More href={`/?health=${kind}`}>{plural(total - first.length, `more ${kind} app`)}</More>
      )}
    </>
  );
}

function Review({ review }: { review: AwaitedReview }): ReactNode {
  return (
    <Line
      icon={<GitPullRequest aria-hidden className="text-accent" />}
      href={review.href}
      title={
        <>
          {review.about} <span className="ml-1 font-normal">{review.title}</span>
        </>
      }
      at={review.activeAt}
      detail="Awaits your review"
      aside={
        <>
          {review.highFindings > 0 && <Badge tone="danger">{review.highFindings.toLocaleString("en")} high</Badge>}
          <CountsBadge planned counts={review.counts} outputs={review.outputs} />
        </>
      }
    />
  );
}

/** What the reader should look at before anything else. */
export async function NeedsAttention({
  context,
  overview,
}: {
  context: Context;
  overview: Overview;
}): Promise<ReactNode> {
  const { reviews, more } = await listAwaiting(context);
  const { alarms } = overview;
  const troubled = (tone: string): ReactNode =>
    alarms
      .filter(({ kind, first }) => lookOfConcern(kind, first[0]?.app.signals ?? {}).tone === tone)
      .map((ofKind) => <Troubled key={ofKind.kind} actor={context.actor} alarms={ofKind} />);
  return (
    <>
      {overview.anyRefusedWrite && <RefusedWrites context={context} />}
      {overview.anyOpenRollback && <PendingRollbacks context={context} />}
      <div className="grid grid-cols-1 items-start gap-4 empty:hidden xl:grid-flow-col xl:grid-cols-[3fr] xl:auto-cols-[2fr]">
        {(alarms.length + reviews.length > 0 || more) && (
          <Card>
            <CardHeader title="Needs you" />
            <ul aria-label="Needs you" className="divide-y">
              {troubled("danger")}
              {reviews.map((review) => (
                <Review key={review.href} review={review} />
              ))}
              {more && (
                <More href="/plans?view=waiting">
                  {reviews.length > 0 ? "All reviews that await you" : "See whether an older plan awaits your review"}
                </More>
              )}
              {troubled("warning")}
            </ul>
          </Card>
        )}
        <AnomalyList context={context} />
      </div>
    </>
  );
}
