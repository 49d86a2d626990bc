"use client";

import { clsx } from "clsx";
import { Check, ChevronRight, Reply, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { useAction } from "@/components/ui/use-action";
import { diffLink } from "@/lib/core/diff-view/query";
import { pathText } from "@/lib/core/diff-view/text";
import { plural } from "@/lib/core/text/words";
import { planPath } from "@/lib/review/plans/links";
import type { Anchor, Thread } from "@/lib/review/plans/review-model";
import { Comment } from "./comment";
import { Composer } from "./composer";
import { useDraft } from "./drafts";
import { useReview } from "./review-context";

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

function Actions({ thread }: { thread: Thread }): ReactNode {
  const { send, reading, draftName } = useReview();
  const slot = `reply ${thread.id}`;
  const [opened, setOpened] = useState(false);
  const replying = useDraft(draftName(slot)) !== "" || opened;
  const resolved = thread.resolvedBy !== null;
  const toggle = useAction(() => send(`/comments/${thread.id}/${resolved ? "reopen" : "resolve"}`), { refresh: false });
  if (replying) {
    return (
      <div className="p-3" onFocusCapture={() => setOpened(true)}>
        <Composer
          slot={slot}
          label="Write a reply"
          action="Reply"
          focus={opened}
          onSend={(body, draftId) =>
            send("/comments", { body: { body, draftId, replyTo: thread.id, revision: reading.revision } })
          }
          onClose={() => setOpened(false)}
        />
      </div>
    );
  }
  return (
    <div className="flex flex-wrap items-center gap-1 px-2 py-1.5 print:hidden">
      <Button variant="ghost" size="sm" onClick={() => setOpened(true)}>
        <Reply aria-hidden /> Reply
      </Button>
      <Button variant="ghost" size="sm" pending={toggle.pending} onClick={() => toggle.run()}>
        {!toggle.pending && (resolved ? <RotateCcw aria-hidden /> : <Check aria-hidden />)}
        {resolved ? "Reopen" : "Resolve"}
      </Button>
      {toggle.error && (
        <p role="alert" className="text-danger text-xs">
          {toggle.error}
        </p>
      )}
    </div>
  );
}

export function ThreadCard({ thread }: { thread: Thread }): ReactNode {
  const { reader, draftName } = useReview();
  const { anchor, comments, resolvedBy } = thread;
  const [unfolded, setUnfolded] = useState(false);
  const hasDraft = useDraft(draftName(`reply ${thread.id}`)) !== "";
  const open = resolvedBy === null || unfolded || hasDraft;
  const isAtItsPlace = thread.key !== undefined && (thread.path !== undefined || !anchor?.path);
  return (
    <fieldset
      aria-label={`Thread on ${anchor ? anchorText(anchor) : "the plan"}`}
      className="min-w-0 max-w-3xl divide-y overflow-clip rounded-lg border border-line-strong bg-surface font-sans text-sm"
    >
      {anchor && (thread.outdated || !isAtItsPlace) && <Origin thread={thread} anchor={anchor} />}
      {resolvedBy !== null && (
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setUnfolded(!unfolded)}
          className="flex min-h-8 w-full items-center gap-2 px-3 text-left text-fg-muted text-xs -outline-offset-2 hover:bg-subtle"
        >
          <ChevronRight aria-hidden className={clsx("size-3.5 shrink-0", open && "rotate-90")} />
          <span className="wrap-anywhere">
            Resolved by {resolvedBy} · {plural(comments.length, "comment")}
          </span>
        </button>
      )}
      {open && comments.map((comment) => <Comment key={comment.id} comment={comment} />)}
      {open && reader.canComment && <Actions thread={thread} />}
    </fieldset>
  );
}
