import { MessageSquare, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { repositoryName } from "@/lib/core/repository/address";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import type { InboxItem } from "@/lib/review/change-sets/inbox";
import { outcomeOfAll } from "@/lib/review/change-sets/model";
import type { SeenSet } from "@/lib/review/change-sets/service";
import { appsInWords, latestPlan, shortName, titleOf } from "@/lib/review/change-sets/titles";
import { totalsOf } from "@/lib/review/change-sets/totals";
import { changeSetPath } from "@/lib/review/membership/links";
import { originOf, type SetOrigin } from "@/lib/review/membership/origin";
import { changedOutputs } from "@/lib/review/plans/effect";
import { planPath } from "@/lib/review/plans/links";
import type { PlanDetail } from "@/lib/review/plans/service";
import { stillToApprove, tallyOf } from "@/lib/review/plans/unmet-needs";
import { PlanStatusBadge, SetStatusBadges } from "./plan-status";

interface LineProps {
  href: string;
  title: string;
  /** Left out where every line is for the same one. */
  apps?: string;
  facts: (string | false | null | undefined)[];
  activeAt: Date;
  /** Whose totals it shows. */
  plans: readonly PlanDetail[];
  badge: ReactNode;
}

/** Every repository has a #1 and a main. */
function placeOf(origin: Pick<SetOrigin, "repository" | "ref" | "pullRequest">): string {
  return origin.repository ? `${repositoryName(origin.repository)} ${shortName(origin)}` : shortName(origin);
}

function Line({ href, title, apps, facts, activeAt, plans, badge }: LineProps): ReactNode {
  const { counts, findingCounts } = totalsOf(plans);
  const unresolvedThreads = plans.reduce((sum, { standing }) => sum + standing.unresolvedThreads, 0);
  return (
    <li className="relative flex flex-wrap items-center gap-x-4 gap-y-1.5 px-4 py-2.5 hover:bg-subtle/60">
      <div className="wrap-anywhere min-w-0 flex-1 basis-72">
        <Link data-row href={href} className="after:absolute after:inset-0 hover:text-accent">
          {apps && <span className="mr-1.5 font-semibold">{apps}</span>}{" "}
          <span className={apps ? "text-fg-muted" : "font-medium"}>{title}</span>
        </Link>
        <p className="mt-0.5 text-fg-subtle text-xs">
          {facts.filter(Boolean).join(" · ")} · <Time value={activeAt} />
        </p>
      </div>
      <div className="flex flex-wrap items-center gap-3 max-sm:flex-row-reverse">
        {unresolvedThreads > 0 && (
          <span
            role="img"
            aria-label={plural(unresolvedThreads, "unresolved thread")}
            className="flex items-center gap-1 text-fg-muted text-xs"
          >
            <MessageSquare aria-hidden className="size-3.5" /> {unresolvedThreads}
          </span>
        )}
        {plans.some(({ revision }) => revision.errored) && <Badge tone="danger">Errored</Badge>}
        {findingCounts.high > 0 && (
          <Badge tone="danger">
            <TriangleAlert aria-hidden /> {plural(findingCounts.high, "high finding")}
          </Badge>
        )}
        <CountsBadge planned counts={counts} outputs={changedOutputs(plans)} className="sm:min-w-20 sm:text-right" />
        <span className="flex sm:w-36 sm:justify-end">{badge}</span>
      </div>
    </li>
  );
}

function PlanLine({ detail, href, ofOneApp }: { detail: PlanDetail; href: string; ofOneApp?: boolean }): ReactNode {
  const { plan, app, revision, standing } = detail;
  const { status } = standing;
  const [tally, awaited] = [tallyOf(standing), stillToApprove([standing])];
  const facts = [
    plan.author,
    plan.ref && placeOf(originOf({ ...plan, ref: plan.ref })),
    plan.revision > 1 && `revision ${plan.revision}`,
    status === "open" && tally && `${tally} approvals`,
    status === "open" && awaited && `needs ${awaited}`,
  ];
  return (
    <Line
      {...{ href, facts }}
      title={plan.title}
      apps={ofOneApp ? undefined : appLabel(app)}
      activeAt={plan.updatedAt}
      plans={[detail]}
      badge={<PlanStatusBadge status={status} result={plan.result} noChanges={revision.noChanges} />}
    />
  );
}

function SetLine({ seen: { set, members, standing }, activeAt }: { seen: SeenSet; activeAt: Date }): ReactNode {
  const all = members.flatMap((member) => [...member.appliedEarlier, member]);
  const outcome = outcomeOfAll(
    all.map(({ plan, revision }) => ({ result: plan.result, noChanges: revision.noChanges })),
  );
  const awaitsOnlyMore = standing.status === "open" && standing.obstacles.every(({ plans }) => plans.length === 0);
  return (
    <Line
      href={changeSetPath(set.id)}
      title={titleOf(set, members)}
      apps={appsInWords(members)}
      facts={[latestPlan(members)?.author, placeOf(set), awaitsOnlyMore && !set.complete && "more plans may come"]}
      activeAt={activeAt}
      plans={all}
      badge={<SetStatusBadges status={standing.status} {...outcome} />}
    />
  );
}

interface PlanListProps {
  items: readonly InboxItem[];
  /** Where a plan's line leads, if not to the plan. */
  hrefOf?: (planId: string) => string;
  ofOneApp?: boolean;
}

/** Put it in a `Card`. */
export function PlanList({ items, hrefOf = planPath, ofOneApp }: PlanListProps): ReactNode {
  return (
    <ul aria-label="Plans" className="divide-y">
      {items.map(({ id, set, plans, activeAt }) =>
        set ? (
          <SetLine key={id} seen={set} activeAt={activeAt} />
        ) : (
          plans.map((detail) => (
            <PlanLine key={detail.plan.id} detail={detail} href={hrefOf(detail.plan.id)} ofOneApp={ofOneApp} />
          ))
        ),
      )}
    </ul>
  );
}
