"use client";

import type { ReactNode } from "react";
import { FoldButton } from "@/components/diff/fold-button";
import { useAction } from "@/components/ui/use-action";
import { plural } from "@/lib/core/text/words";
import { type ShownThread, type ThreadCount, totalOf } from "@/lib/review/plans/review-model";
import { useDiscussion, type Wish } from "./discussion-context";

const REPLIES_AT_ONCE = 100;

function Bring({ wish, className, children }: { wish: Wish; className?: string; children: ReactNode }): ReactNode {
  const { run, pending, error } = useAction(useDiscussion().bring, { refresh: false });
  return (
    <FoldButton loading={pending} error={error} className={className} onClick={() => run(wish)}>
      {children}
    </FoldButton>
  );
}

/** Those of the counted threads that are not among `shown`. */
export function leftOut(counts: readonly ThreadCount[], shown: readonly ShownThread[]): ThreadCount {
  const { threads, open } = totalOf(counts);
  return { threads: threads - shown.length, open: open - shown.filter(({ resolvedBy }) => resolvedBy === null).length };
}

/** Stands for the threads that are not on the page: all of them, or those `at` some places. */
export function MoreThreads({ count: { threads, open }, at }: { count: ThreadCount; at?: string[] }): ReactNode {
  if (threads <= 0) return null;
  return (
    <Bring wish={{ more: { at } }} className="min-h-8 max-w-3xl rounded-lg border border-dashed bg-surface">
      {plural(threads, "more thread")}, {open > 0 ? `${open.toLocaleString("en")} unresolved` : "resolved"}
    </Bring>
  );
}

/** Stands for the comments between two positions in a thread. A long run can be opened from either end. */
export function MoreReplies({
  threadId,
  after,
  before,
}: {
  threadId: string;
  after: number;
  before: number;
}): ReactNode {
  const count = before - after - 1;
  if (count <= 0) return null;
  const length = Math.min(count, REPLIES_AT_ONCE);
  const from = (start: number): Wish => ({
    replies: { threadId, positions: Array.from({ length }, (_, n) => start + n) },
  });
  const words = plural(count, "more reply", "more replies");
  if (count === length) return <Bring wish={from(after + 1)}>{words}</Bring>;
  return (
    <div>
      <Bring wish={from(after + 1)}>
        Show the first {length} of {words}
      </Bring>
      <Bring wish={from(before - length)}>Show the last {length} of them</Bring>
    </div>
  );
}
