"use client";

import { clsx } from "clsx";
import { Archive, CircleDot, CircleX, GitMerge, type LucideIcon, Rocket, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ApplyCommand } from "@/components/reviews/standing-panel";
import { type Tone, toneClasses } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { forgeNames } from "@/lib/core/repository/kinds";
import { listed } from "@/lib/core/text/words";
import { outcomesOf } from "./earlier-applies";
import { type LiveSet, useSet } from "./set-context";

function headlineOf({ set, plans }: LiveSet): { text: string; tone: Tone; Icon: LucideIcon } {
  const { status, canMerge, pullRequest } = set;
  const mayMerge = pullRequest !== null && !pullRequest.merged;
  if (status === "closed") return { text: "Closed", tone: "neutral", Icon: Archive };
  if (status === "applied" && outcomesOf(plans).some(({ result }) => result === "differs" || result === "no-state"))
    return { text: "Applied, but not as approved", tone: "danger", Icon: TriangleAlert };
  if (status === "applied")
    return { text: mayMerge && canMerge ? "Applied, and ready to merge" : "Applied", tone: "move", Icon: Rocket };
  const merged = pullRequest?.merged ? "Merged, and ready to apply" : "Ready to apply";
  if (canMerge) {
    const isEmpty = set.coversEverything && plans.every(({ noChanges }) => noChanges);
    return {
      text: mayMerge ? "Ready to merge" : isEmpty ? "Nothing to apply" : merged,
      tone: "success",
      Icon: GitMerge,
    };
  }
  if (status === "applying") return { text: "Being applied", tone: "info", Icon: Rocket };
  const text = mayMerge ? "Cannot merge yet" : pullRequest ? "Merged, but not ready to apply" : "Not ready to apply";
  const isRefused = status === "failed" || status === "changes-requested";
  return isRefused ? { text, tone: "danger", Icon: CircleX } : { text, tone: "warning", Icon: CircleDot };
}

/** What stands in the way, what went wrong, or else why nothing does. */
function linesOf({ set, plans, named }: LiveSet): string[] {
  const lines = set.obstacles.map(({ message }) => message);
  const having = (result: string): string =>
    named([...new Set(outcomesOf(plans).flatMap((plan) => (plan.result === result ? plan.id : [])))]);
  if (having("differs")) lines.push(`The result differs from the plan for ${having("differs")}.`);
  if (having("no-state")) lines.push(`The job reported success, but no state was stored for ${having("no-state")}.`);
  const approvers = [...new Set(plans.flatMap(({ standing }) => standing.approvers.map(({ name }) => name)))];
  if (set.canMerge && approvers.length > 0) lines.push(`Approved by ${listed(approvers)}.`);
  else if (set.canMerge && set.coversEverything && set.status !== "applied") lines.push("No plan needs an approval.");
  if (!set.coversEverything && !set.obstacles.some(({ kind }) => kind === "hidden"))
    lines.push("Your approval does not cover everything in it.");
  return lines;
}

function Publishing(): ReactNode {
  const { publication } = useSet();
  if (!publication) return null;
  const { progress, forge, problem } = publication;
  const name = forge ? forgeNames[forge.kind] : "The forge";
  const words = {
    published: `The status on ${name} is up to date.`,
    queued: `The status is being sent to ${name}.`,
    failing: `The status on ${name} may be out of date. ${problem}`,
    "no-forge": `No status is published. ${problem}`,
  };
  return (
    <p className={clsx("text-xs", progress === "failing" ? "text-danger" : "text-fg-subtle")}>{words[progress]}</p>
  );
}

/** Whether the set can merge, and what stands in the way. */
export function MergePanel(): ReactNode {
  const live = useSet();
  const { set, plans } = live;
  const { text, tone, Icon } = headlineOf(live);
  const toApply = plans.filter(({ status, noChanges }) => status === "approved" && !noChanges);
  return (
    <Card className="flex gap-3 px-3 py-3">
      <span className={clsx("grid size-8 shrink-0 place-items-center rounded-full", toneClasses[tone])}>
        <Icon aria-hidden className="size-4" />
      </span>
      <div className="wrap-anywhere min-w-0 flex-1 space-y-1.5">
        <div role="status" aria-label="Standing" className="space-y-0.5">
          <h2 className="pt-1 font-semibold text-base">{text}</h2>
          {linesOf(live).map((line) => (
            <p key={line}>{line}</p>
          ))}
        </div>
        {set.canMerge && toApply.length > 0 && toApply.every(({ sha256 }) => sha256) && (
          <ApplyCommand path="." where="in the folder that holds the saved plan files" />
        )}
        <Publishing />
      </div>
    </Card>
  );
}
