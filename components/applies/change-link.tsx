"use client";

import type { MouseEvent, ReactNode } from "react";
import { useReview } from "@/components/reviews/review-context";
import { setUrlParams } from "@/components/ui/use-url-state";
import { diffLink, noFilter, targetParams } from "@/lib/core/diff-view/query";
import { revealInvisible } from "@/lib/core/diff-view/text";
import { planPath } from "@/lib/review/plans/links";

/** A comparison may not have the change, so from there it leads to the whole revision. */
export function ChangeLink({ changeKey: key }: { changeKey: string }): ReactNode {
  const { plan, reading } = useReview();
  function follow(event: MouseEvent): void {
    if (reading.since || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    setUrlParams({ ...noFilter, ...targetParams({ key }) });
  }
  return (
    <a
      href={diffLink(planPath(plan.id, { revision: reading.revision }), key)}
      onClick={follow}
      className="wrap-anywhere min-w-0 font-mono text-accent text-xs hover:underline"
    >
      {revealInvisible(key)}
    </a>
  );
}
