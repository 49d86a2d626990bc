"use client";

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { ApplyCommand } from "@/components/reviews/standing-panel";
import { toneClasses } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { withCode } from "@/components/ui/with-code";
import { useSet } from "./set-context";
import { headlineOf, linesOf } from "./standing-words";

function Publishing(): ReactNode {
  const { publication } = useSet();
  if (!publication) return null;
  const { progress, forge, problem } = publication;
  const name = forge ? new URL(forge.url).host : "the forge";
  const words = {
    published: `The status on ${name} is up to date.`,
    queued: `The status is being sent to ${name}.`,
    failing: `The status on ${name} may be out of date. ${problem}`,
    "no-forge": `The pull request shows no status. ${problem}`,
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
            <p key={line}>{withCode(line)}</p>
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
