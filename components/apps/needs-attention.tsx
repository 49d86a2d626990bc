import { FileWarning, GitPullRequest, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { RefusedWrites } from "@/components/backend/refused-writes";
import { AnomalyList } from "@/components/estate/anomaly-list";
import { PendingRollbacks } from "@/components/rollback/pending-rollbacks";
import { Badge } from "@/components/ui/badge";
import { Card, CardHeader } from "@/components/ui/card";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import type { Context } from "@/lib/platform/runtime/context";
import { type InboxItem, listInbox } from "@/lib/review/change-sets/inbox";
import { appsInWords, shortName, titleOf } from "@/lib/review/change-sets/titles";
import { totalsOf } from "@/lib/review/change-sets/totals";
import { changeSetPath } from "@/lib/review/membership/links";
import { planPath } from "@/lib/review/plans/links";
import { appPath } from "@/lib/state/apps/links";
import { operationName } from "@/lib/state/apps/version-words";
import type { Overview } from "@/lib/state/browse/overview";

const SHOWN_OF_EACH = 4;

interface LineProps {
  icon: ReactNode;
  href: string;
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}

function Line({ icon, href, title, aside, children }: LineProps): ReactNode {
  return (
    <li className="relative flex items-start gap-2.5 px-4 py-2.5 hover:bg-subtle/60 [&>svg]:mt-0.5 [&>svg]:size-4 [&>svg]:shrink-0">
      {icon}
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1">
        <div className="wrap-anywhere min-w-0 flex-1 basis-64">
          <Link href={href} className="font-semibold after:absolute after:inset-0">
            {title}
          </Link>
          <p className="line-clamp-2 text-[13px] text-fg-muted">{children}</p>
        </div>
        {aside}
      </div>
    </li>
  );
}

function More({ total, href, noun }: { total: number; href: string; noun: string }): ReactNode {
  if (total <= SHOWN_OF_EACH) return null;
  return (
    <li className="py-2 pr-4 pl-10.5 text-[13px]">
      <Link href={href} className="link">
        {plural(total - SHOWN_OF_EACH, `more ${noun}`)}
      </Link>
    </li>
  );
}

function Awaiting({ item: { set: seen, plans, activeAt } }: { item: InboxItem }): ReactNode {
  const [first] = plans;
  if (!first) return null;
  const { counts, findingCounts } = totalsOf(seen?.members ?? [first]);
  return (
    <Line
      icon={<GitPullRequest aria-hidden className="text-accent" />}
      href={seen ? changeSetPath(seen.set.id) : planPath(first.plan.id)}
      title={seen ? titleOf(seen.set, seen.members) : first.plan.title}
      aside={
        <span className="flex items-center gap-3">
          {findingCounts.high > 0 && <Badge tone="danger">{findingCounts.high.toLocaleString("en")} high</Badge>}
          <CountsBadge planned counts={counts} />
        </span>
      }
    >
      Awaits your review · {seen ? `${shortName(seen.set)} · ${appsInWords(seen.members)}` : appLabel(first.app)} ·{" "}
      <Time value={activeAt} />
    </Line>
  );
}

/** What the reader should look at before anything else. */
export async function NeedsAttention({
  context,
  overview: { unreadable, locked },
}: {
  context: Context;
  overview: Overview;
}): Promise<ReactNode> {
  const awaiting = (await listInbox(context, { view: "waiting" })).items;
  return (
    <>
      <RefusedWrites context={context} />
      <PendingRollbacks context={context} />
      <div className="grid grid-cols-1 items-start gap-4 empty:hidden xl:auto-cols-fr xl:grid-flow-col xl:grid-cols-none">
        {awaiting.length + unreadable.length + locked.length > 0 && (
          <Card>
            <CardHeader title="Needs you" />
            <ul className="divide-y">
              {awaiting.slice(0, SHOWN_OF_EACH).map((item) => (
                <Awaiting key={item.id} item={item} />
              ))}
              <More total={awaiting.length} href="/plans?view=waiting" noun="review" />
              {unreadable.slice(0, SHOWN_OF_EACH).map((app) => (
                <Line
                  key={app.id}
                  icon={<FileWarning aria-hidden className="text-danger" />}
                  href={appPath(app.id)}
                  title={`${appLabel(app)} is unreadable`}
                >
                  {app.problem}
                </Line>
              ))}
              <More total={unreadable.length} href="/?q=is:unreadable" noun="unreadable state" />
              {locked.slice(0, SHOWN_OF_EACH).map(({ holder, since, ...app }) => (
                <Line
                  key={app.id}
                  icon={<Lock aria-hidden className="text-warning" />}
                  href="/locks"
                  title={`${appLabel(app)} is locked`}
                >
                  By {holder.who || "an unknown client"}
                  {holder.operation && ` for ${operationName(holder.operation)}`} · <Time value={since} />
                </Line>
              ))}
              <More total={locked.length} href="/locks" noun="lock" />
            </ul>
          </Card>
        )}
        <AnomalyList context={context} />
      </div>
    </>
  );
}
