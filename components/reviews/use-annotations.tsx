"use client";

import { Check, MessageSquare, MessageSquarePlus } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { CheckMark, RowCost, RowResults } from "@/components/checks/on-row";
import type { Checks } from "@/components/checks/use-checks";
import type { DiffAnnotations } from "@/components/diff/annotations";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { groupBy } from "@/lib/core/lists/group-by";
import { plural } from "@/lib/core/text/words";
import type { Thread } from "@/lib/review/plans/review-model";
import { GroupAside, GroupComposer } from "./group-review";
import { leftOut, MoreThreads } from "./more-comments";
import { NewThread } from "./new-thread";
import { useReview } from "./review-context";
import { ThreadCard } from "./thread-card";
import { type NewThreads, type Spot, spotName } from "./use-new-threads";
import type { Viewed } from "./use-viewed";

function OpenThreads({ open = 0 }: { open?: number }): ReactNode {
  if (open === 0) return null;
  return (
    <span role="img" aria-label={plural(open, "open thread")} className="flex items-center gap-0.5 text-accent text-xs">
      <MessageSquare aria-hidden className="size-3.5" />
      {open}
    </span>
  );
}

function toggleViewedAtCursor(): void {
  document.activeElement?.closest("[data-stop=change]")?.querySelector<HTMLElement>("[data-viewed]")?.click();
}

/** Hangs check results, threads, comment boxes and viewed marks on the diff. */
export function useAnnotations(
  { keys: viewed, mark }: Viewed,
  newThreads: NewThreads,
  { byAddress, pins }: Checks,
): DiffAnnotations {
  const { threads, threadCounts, reader } = useReview();
  const { canComment } = reader;
  useShortcuts([{ key: "v", description: "Mark this resource or group as viewed", run: toggleViewedAtCursor }]);

  return useMemo((): DiffAnnotations => {
    const placed = threads.filter((thread): thread is Thread & Spot => thread.key !== undefined);
    const [bySpot, byKey] = [groupBy(placed, spotName), groupBy(placed, ({ key }) => key)];
    const counts = new Map(threadCounts.map((count) => [count.key, count]));

    function moreAt(key: string): ReactNode {
      const all = counts.get(key);
      const count = all && leftOut([all], byKey.get(key) ?? []);
      if (!count?.threads) return null;
      return (
        <div className="bg-canvas @2xl:px-8 px-2 py-2.5">
          <MoreThreads count={count} at={[key]} />
        </div>
      );
    }

    function threadsAt(spot: Spot): ReactNode {
      const [here = [], writing] = [bySpot.get(spotName(spot)), newThreads.spots.get(spotName(spot))];
      if (here.length === 0 && !writing) return null;
      return (
        <div className="space-y-2 bg-canvas @2xl:px-8 px-2 py-2.5">
          {here.map((thread) => (
            <ThreadCard key={thread.id} thread={thread} />
          ))}
          {writing && <NewThread spot={spot} onClose={newThreads.close} />}
        </div>
      );
    }

    return {
      changeAside: ({ key, actions }) => (
        <>
          <RowCost on={byAddress.get(key)} />
          <OpenThreads open={counts.get(key)?.open} />
          {canComment && (
            <Button
              variant="ghost"
              size="icon"
              aria-label={`Comment on ${key}`}
              title="Comment (c)"
              onClick={() => newThreads.open({ key })}
            >
              <MessageSquarePlus />
            </Button>
          )}
          {actions ? (
            <Checkbox
              data-viewed
              label="Viewed"
              className="print:hidden"
              checked={viewed.has(key)}
              onChange={(event) => mark([key], event.target.checked)}
            />
          ) : (
            <Badge tone="success">No longer in the plan</Badge>
          )}
        </>
      ),
      groupAside: (group) => <GroupAside group={group} viewed={{ keys: viewed, mark }} />,
      groupFooter: (group) => <GroupComposer group={group} />,
      changeFooter: ({ key }) => (
        <>
          <RowResults on={byAddress.get(key)} />
          {moreAt(key)}
          {threadsAt({ key })}
        </>
      ),
      rowFooter: ({ key }, { path }) => path.length > 0 && threadsAt({ key, path }),
      onComment: canComment
        ? ({ key }, row) => newThreads.open({ key, path: row?.path.length ? row.path : undefined })
        : undefined,
      isCollapsed: (key) => viewed.has(key),
      pinned: [...placed, ...newThreads.spots.values(), ...pins].map(({ key, path }) => ({ key, path })),
      outlineMark: (key) => (
        <span className="flex items-center gap-1">
          <CheckMark on={byAddress.get(key)} />
          <OpenThreads open={counts.get(key)?.open} />
          {viewed.has(key) && <Check role="img" aria-label="Viewed" className="size-3.5 text-success" />}
        </span>
      ),
    };
  }, [threads, threadCounts, canComment, viewed, mark, newThreads, byAddress, pins]);
}
