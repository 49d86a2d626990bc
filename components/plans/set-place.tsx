import { ArrowRight, Layers3 } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { listed } from "@/lib/core/text/words";
import type { PlanPlace } from "@/lib/review/change-sets/plan-place";
import { changeSetPath } from "@/lib/review/membership/links";
import { planPath } from "@/lib/review/plans/links";
import { outputsNamed } from "@/lib/review/plans/outdated";

function placeInWords({ position, size }: PlanPlace, applied: boolean): string {
  if (position === null) return applied ? "This plan was applied earlier in" : "This plan is no longer part of";
  return size === 1 ? "The only plan in" : `Plan ${position} of ${size} in`;
}

/** Leads from a plan to its change set, and to the set's next plan. */
export function SetPlace({ place, applied }: { place: PlanPlace; applied: boolean }): ReactNode {
  const { setId, name, next, awaited, threats } = place;
  return (
    <>
      <Card className="flex flex-wrap items-center gap-x-4 gap-y-2 px-3 py-2 text-[13px]">
        <p className="wrap-anywhere flex min-w-0 flex-1 basis-64 gap-2">
          <Layers3 aria-hidden className="mt-0.5 size-4 shrink-0 text-fg-subtle" />
          <span>
            {placeInWords(place, applied)}{" "}
            <Link href={changeSetPath(setId)} className="link font-medium">
              {name.startsWith("#") ? `pull request ${name}` : `ref ${name}`}
            </Link>
            .{awaited.length > 0 && ` It cannot be applied before ${listed(awaited.map(({ app }) => app))}.`}
          </span>
        </p>
        {next && (
          <ButtonLink size="sm" href={planPath(next.id)} className="max-w-full">
            <span className="truncate">Next: {next.app}</span> <ArrowRight aria-hidden />
          </ButtonLink>
        )}
      </Card>
      {threats.length > 0 && (
        <Callout tone="warning" title="This plan will have to be made again">
          {threats.map(
            ({ app, outputs }) => `Applying ${app} changes ${outputsNamed(outputs)}, which it may have read. `,
          )}
          If the new plan is identical, it keeps its approval.
        </Callout>
      )}
    </>
  );
}
