"use client";

import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { FoldButton } from "@/components/diff/fold-button";
import { severityTones } from "@/components/diff/marks";
import { PlanStatusBadge } from "@/components/plans/plan-status";
import { Badge } from "@/components/ui/badge";
import { Card, CardHeader } from "@/components/ui/card";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Link } from "@/components/ui/link";
import { useUrlState } from "@/components/ui/use-url-state";
import { groupBy } from "@/lib/core/lists/group-by";
import { listed, plural } from "@/lib/core/text/words";
import type { PlanState } from "@/lib/insight/change-sets/state";
import { planPath } from "@/lib/review/plans/links";
import { type LiveSet, useSet } from "./set-context";

/** More than this would push the changes out of reach. */
const APPS_AT_FIRST = 12;

const GROUP_WORDS = {
  more: (count: number) => plural(count, "more app"),
  reviewed: (count: number) => `${plural(count, "app")} as you reviewed ${count === 1 ? "it" : "them"}`,
  empty: (count: number) => `${plural(count, "app")} without changes`,
};

type Group = keyof typeof GROUP_WORDS;

/** Such a plan is never folded away. */
function needsAttention({ status, result, current, errored }: PlanState): boolean {
  if (status === "applied") return result === "differs" || result === "no-state";
  return !current || errored || ["failed", "stale", "closed", "applying"].includes(status);
}

function groupOf(plan: PlanState, position: number, { shown }: LiveSet): Group | "listed" {
  const reading = shown.get(plan.id);
  if (needsAttention(plan)) return "listed";
  if (plan.noChanges && !reading?.since && plan.appliedEarlier.length === 0) return "empty";
  if (reading?.reviewed && reading.revision === plan.revision) return "reviewed";
  return position < APPS_AT_FIRST || plan.findingCounts.high > 0 ? "listed" : "more";
}

function remarksOn(plan: PlanState, { named }: LiveSet): string {
  const { status, standing, after, goesStale, current, errored } = plan;
  const { approvers, approvalsNeeded, reasons } = standing;
  const isPlain =
    status === "open" && !errored && approvalsNeeded === 1 && approvers.length === 0 && reasons.length === 1;
  const saysWhy = !isPlain && !["applied", "applying", "closed"].includes(status);
  return [
    !current && status !== "applied" && "It is for an earlier commit.",
    ...(saysWhy ? reasons : []),
    status === "open" && approvers.length > 0 && `Approved by ${listed(approvers.map(({ name }) => name))}.`,
    goesStale.length > 0
      ? `After ${named(after.length > 0 ? after : goesStale.map((threat) => threat.plan), 3)}, and must then be planned again.`
      : after.length > 0 && `After ${named(after, 3)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function AppRow({ plan }: { plan: PlanState }): ReactNode {
  const live = useSet();
  const { id, label, step, counts, findingCounts, status, result, noChanges, errored } = plan;
  const reading = live.shown.get(id);
  const isNews = live.screen.view === "since" && reading && !reading.reviewed && (!noChanges || reading.since);
  return (
    <li className="flex gap-2.5 px-3 py-2 sm:px-4">
      <span
        title={`Step ${step + 1}`}
        className="grid size-5 shrink-0 place-items-center rounded-full bg-muted font-medium text-fg-muted text-xs"
      >
        <span className="sr-only">Step </span>
        {step + 1}
      </span>
      <div className="flex min-w-0 flex-1 flex-wrap items-start gap-x-3 gap-y-1">
        <p className="wrap-anywhere min-w-0 flex-1 basis-48">
          <Link href={planPath(id)} className="mr-2 font-semibold hover:text-accent hover:underline">
            {label}
          </Link>{" "}
          <span className="text-fg-muted text-xs">{remarksOn(plan, live)}</span>
        </p>
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          {isNews && <Badge tone="info">{reading.since ? "Differs" : "Not reviewed"}</Badge>}
          {errored && <Badge tone="danger">Planning failed</Badge>}
          {(["high", "medium", "low"] as const).map(
            (severity) =>
              findingCounts[severity] > 0 && (
                <Badge key={severity} tone={severityTones[severity]}>
                  <Flag aria-hidden /> {findingCounts[severity]} {severity}
                </Badge>
              ),
          )}
          {plan.appliedEarlier.map((earlier) => (
            <Link key={earlier.id} href={planPath(earlier.id)} className="flex items-center gap-1.5 text-xs">
              <span className="link">Applied earlier</span> <CountsBadge planned counts={earlier.counts} />
            </Link>
          ))}
          {!noChanges && <CountsBadge planned counts={counts} />}
          <span className="flex sm:min-w-24 sm:justify-end">
            <PlanStatusBadge status={status} result={result} noChanges={noChanges} />
          </span>
        </div>
      </div>
    </li>
  );
}

export function AppList(): ReactNode {
  const live = useSet();
  const { set, plans, named } = live;
  const [opened, setOpened] = useUrlState("apps");
  const open = opened.split(",").filter(Boolean);
  let position = 0;
  const placed = plans.map((plan) => {
    const group = groupOf(plan, position, live);
    if (group === "listed") position++;
    return { plan, group };
  });
  const groups = groupBy(placed, ({ group }) => group);
  const toggle = (group: Group): void =>
    setOpened((open.includes(group) ? open.filter((other) => other !== group) : [...open, group]).join(","));
  if (plans.length === 0) return null;
  return (
    <section aria-label="Apps">
      <Card>
        <CardHeader
          title={`${plural(plans.length, "app")}, in order of apply`}
          actions={
            plans.every(({ appliedEarlier }) => appliedEarlier.length === 0) && (
              <CountsBadge planned counts={set.counts} />
            )
          }
        />
        <ol className="divide-y border-b last:border-b-0 empty:hidden">
          {placed.map(
            ({ plan, group }) => (group === "listed" || open.includes(group)) && <AppRow key={plan.id} plan={plan} />,
          )}
        </ol>
        {(Object.keys(GROUP_WORDS) as Group[]).map((group) => {
          const ids = groups.get(group)?.map(({ plan }) => plan.id);
          return (
            ids && (
              <FoldButton
                key={group}
                open={open.includes(group)}
                preview={named(ids)}
                onClick={() => toggle(group)}
                className="min-h-8"
              >
                {GROUP_WORDS[group](ids.length)}
              </FoldButton>
            )
          );
        })}
      </Card>
    </section>
  );
}
