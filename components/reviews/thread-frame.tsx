"use client";

import { clsx } from "clsx";
import { Check, ChevronRight, Reply, RotateCcw } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { useAction } from "@/components/ui/use-action";
import { useOpener } from "@/components/ui/use-opener";
import { plural } from "@/lib/core/text/words";
import type { ShownThread } from "@/lib/review/plans/review-model";
import { Comment } from "./comment";
import { Composer } from "./composer";
import { focusComposer } from "./composer-focus";
import { useDiscussion } from "./discussion-context";
import { useDraft } from "./drafts";
import { MoreReplies } from "./more-comments";
import { holdsLinked } from "./use-linked-comment";

interface FramedThread extends ShownThread {
  canReply: boolean;
  canResolve: boolean;
}

interface ThreadFrameProps {
  thread: FramedThread;
  /** Follows "Thread on". */
  subject: string;
  /** Above the comments. */
  children?: ReactNode;
}

function Actions({ thread }: { thread: FramedThread }): ReactNode {
  const { send, reading, draftName } = useDiscussion();
  const slot = `reply ${thread.id}`;
  const [opened, setOpened] = useState(false);
  const replying = useDraft(draftName(slot)) !== "" || opened;
  const resolved = thread.resolvedBy !== null;
  const toggle = useAction(() => send(`/comments/${thread.id}/${resolved ? "reopen" : "resolve"}`), { refresh: false });
  const opener = useOpener(replying);

  function reply(): void {
    setOpened(true);
    focusComposer(draftName(slot));
  }

  if (replying) {
    return (
      <div className="p-3" onFocusCapture={() => setOpened(true)}>
        <Composer
          slot={slot}
          label="Write a reply"
          action="Reply"
          onSend={(body, draftId) =>
            send("/comments", { body: { body, draftId, replyTo: thread.id, revision: reading?.revision } })
          }
          onClose={() => setOpened(false)}
        />
      </div>
    );
  }
  return (
    <div className="flex flex-wrap items-center gap-1 px-2 py-1.5 print:hidden">
      <Button ref={opener} variant="ghost" size="sm" onClick={reply}>
        <Reply aria-hidden /> Reply
      </Button>
      {thread.canResolve && (
        <Button variant="ghost" size="sm" pending={toggle.pending} onClick={() => toggle.run()}>
          {!toggle.pending && (resolved ? <RotateCcw aria-hidden /> : <Check aria-hidden />)}
          {resolved ? "Reopen" : "Resolve"}
        </Button>
      )}
      {toggle.error && (
        <p role="alert" className="text-danger text-xs">
          {toggle.error}
        </p>
      )}
    </div>
  );
}

export function ThreadFrame({ thread, subject, children }: ThreadFrameProps): ReactNode {
  const { draftName, linked } = useDiscussion();
  const { id, comments, total, resolvedBy } = thread;
  const [unfolded = holdsLinked(thread, linked), setUnfolded] = useState<boolean>();
  const hasDraft = useDraft(draftName(`reply ${thread.id}`)) !== "";
  const open = resolvedBy === null || unfolded || hasDraft;
  return (
    <fieldset
      aria-label={`Thread on ${subject}`}
      tabIndex={-1}
      data-focus-home
      className="min-w-0 max-w-3xl divide-y overflow-clip rounded-lg border border-line-strong bg-surface font-sans text-sm"
    >
      {children}
      {resolvedBy !== null && (
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setUnfolded(!unfolded)}
          className="flex min-h-8 w-full items-center gap-2 px-3 text-left text-fg-muted text-xs -outline-offset-2 hover:bg-subtle"
        >
          <ChevronRight aria-hidden className={clsx("size-3.5 shrink-0", open && "rotate-90")} />
          <span className="wrap-anywhere">
            Resolved by {resolvedBy} · {plural(total, "comment")}
          </span>
        </button>
      )}
      {open &&
        comments.map((comment, index) => (
          <Fragment key={comment.id}>
            <Comment comment={comment} />
            <MoreReplies threadId={id} after={comment.position} before={comments[index + 1]?.position ?? total + 1} />
          </Fragment>
        ))}
      {open && thread.canReply && <Actions thread={thread} />}
    </fieldset>
  );
}
