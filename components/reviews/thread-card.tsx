"use client";

import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { diffLink } from "@/lib/core/diff-view/query";
import { pathText } from "@/lib/core/diff-view/text";
import { planPath } from "@/lib/review/plans/links";
import type { Anchor, Thread } from "@/lib/review/plans/review-model";
import { useReview } from "./review-context";
import { ThreadFrame } from "./thread-frame";

export function anchorText({ address, path, label }: Anchor): string {
  return path ? `${address} › ${label ?? pathText(path)}` : address;
}

/** Leads to the revision that the thread began on, where its row still is. */
function Origin({ thread, anchor }: { thread: Thread; anchor: Anchor }): ReactNode {
  const { plan } = useReview();
  const then = planPath(plan.id, { revision: thread.comments[0]?.revision });
  return (
    <p className="flex flex-wrap items-center gap-x-2 gap-y-1 bg-subtle px-3 py-1.5">
      {thread.outdated && <Badge tone="warning">Outdated</Badge>}
      <Link
        href={diffLink(then, anchor.address, anchor.path)}
        className="wrap-anywhere min-w-0 font-mono text-accent text-xs hover:underline"
      >
        {anchorText(anchor)}
      </Link>
    </p>
  );
}

export function ThreadCard({ thread }: { thread: Thread }): ReactNode {
  const { canComment } = useReview().reader;
  const { anchor } = thread;
  const isAtItsPlace = thread.key !== undefined && (thread.path !== undefined || !anchor?.path);
  return (
    <ThreadFrame
      thread={{ ...thread, canReply: canComment, canResolve: canComment }}
      subject={anchor ? anchorText(anchor) : "the plan"}
    >
      {anchor && (thread.outdated || !isAtItsPlace) && <Origin thread={thread} anchor={anchor} />}
    </ThreadFrame>
  );
}
