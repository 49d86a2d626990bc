"use client";

import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { CheckBadges } from "@/components/checks/summary";
import { FoldButton } from "@/components/diff/fold-button";
import { severityTones } from "@/components/diff/marks";
import { PlanStatusBadge } from "@/components/plans/plan-status";
import { StaleCause } from "@/components/plans/stale-cause";
import { Badge } from "@/components/ui/badge";
import { Card, CardHeader } from "@/components/ui/card";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Link } from "@/components/ui/link";
import { useUrlState } from "@/components/ui/use-url-state";
import { groupBy } from "@/lib/core/lists/group-by";
import { plural } from "@/lib/core/text/words";
import type { PlanState } from "@/lib/insight/change-sets/state";
import { planPath } from "@/lib/review/plans/links";
import { type Group, groupOf, remarksOn } from "./app-rows";
import { useSet } from "./set-context";

const GROUP_WORDS: Record<Group, (count: number) => string> = {
  more: (count) => plural(count, "more app"),
  reviewed: (count) => `${plural(count, "app")} as you reviewed ${count === 1 ? "it" : "them"}`,
  empty: (count) => `${plural(count, "app")} without changes`,
};

function AppliedEarlier({ earlier }: { earlier: PlanState["appliedEarlier"][number] }): ReactNode {
  const { id, counts, result } = earlier;
  return (
    <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-xs">
      <Link href={planPath(id)} className="link">
        Applied earlier
      </Link>
      <CountsBadge planned counts={counts} />
      {result && result !== "as-approved" && <PlanStatusBadge status="applied" result={result} />}
    </p>
  );
}

function AppRow({ plan, showStep }: { plan: PlanState; showStep: boolean }): ReactNode {
  const live = useSet();
  const { id, label, step, counts, findingCounts, status, result, noChanges, errored } = plan;
  const reading = live.shown.get(id);
  const isNews = live.screen.view === "since" && reading && !reading.reviewed && (!noChanges || reading.since);
  return (
    <li className="flex gap-2.5 px-3 py-2 sm:px-4">
      {showStep && (
        <span
          title={`Step ${step + 1}`}
          className="grid size-5 shrink-0 place-items-center rounded-full bg-muted font-medium text-fg-muted text-xs"
        >
          <span className="sr-only">Step </span>
          {step + 1}
        </span>
      )}
      <div className="flex min-w-0 flex-1 flex-wrap items-start gap-x-3 gap-y-1">
        <div className="wrap-anywhere min-w-0 flex-1 basis-64 space-y-1">
          <p className="flex flex-wrap items-baseline gap-x-3">
            <Link href={planPath(id)} className="font-semibold hover:text-accent hover:underline">
              {label}
            </Link>{" "}
            <span className="text-fg-muted text-xs empty:hidden">{remarksOn(plan, live)}</span>
          </p>
          {plan.standing.checks.some((check) => check.status === "failed") && (
            <Link href={planPath(id)} className="link text-xs">
              See what failed
            </Link>
          )}
          <StaleCause cause={plan.staleBy} />
          {plan.appliedEarlier.map((earlier) => (
            <AppliedEarlier key={earlier.id} earlier={earlier} />
          ))}
        </div>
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
          <CheckBadges {...plan.standing} />
          {!noChanges && <CountsBadge planned counts={counts} outputs={plan.outputs} />}
          <span className="flex sm:min-w-28 sm:justify-end">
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
  const hasOrder = plans.some(({ step }) => step > 0);
  if (plans.length === 0) return null;
  return (
    <section aria-label="Apps">
      <Card>
        <CardHeader
          title={plural(plans.length, "app") + (hasOrder ? ", in order of apply" : "")}
          actions={
            plans.every(({ appliedEarlier }) => appliedEarlier.length === 0) && (
              <CountsBadge planned counts={set.counts} outputs={plans.reduce((sum, plan) => sum + plan.outputs, 0)} />
            )
          }
        />
        <ol className="divide-y border-b last:border-b-0 empty:hidden">
          {placed.map(
            ({ plan, group }) =>
              (group === "listed" || open.includes(group)) && <AppRow key={plan.id} plan={plan} showStep={hasOrder} />,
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
