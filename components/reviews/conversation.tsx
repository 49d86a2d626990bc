"use client";

import { clsx } from "clsx";
import {
  Archive,
  ArchiveRestore,
  Check,
  CircleX,
  FileDiff,
  FileUp,
  Info,
  type LucideIcon,
  MessageSquare,
  Pencil,
  Play,
  Rocket,
  Undo2,
  UserPlus,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge, type Tone, toneClasses } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Markdown } from "@/components/ui/markdown";
import { Time } from "@/components/ui/time";
import { useHydrated } from "@/components/ui/use-hydrated";
import { withCode } from "@/components/ui/with-code";
import { diffLink } from "@/lib/core/diff-view/query";
import { plural } from "@/lib/core/text/words";
import { planPath } from "@/lib/review/plans/links";
import type { Thread, TimelineEntry } from "@/lib/review/plans/review-model";
import { RevisionAuthors } from "./authors";
import { Composer } from "./composer";
import { leftOut, MoreThreads } from "./more-comments";
import { NewThread } from "./new-thread";
import { MaskedNotice, RedactButton, Redacted } from "./redaction";
import { useReview } from "./review-context";
import { anchorText, ThreadCard } from "./thread-card";
import { holdsLinked } from "./use-linked-comment";
import type { NewThreads, Spot } from "./use-new-threads";

/** A longer timeline is left to the browser, so that each verdict does not make the page dearer for the next reviewer. */
const ENTRIES_DRAWN_BY_SERVER = 12;

const looks: Record<TimelineEntry["kind"] | "thread", [LucideIcon, Tone]> = {
  revision: [FileUp, "accent"],
  approve: [Check, "success"],
  "request-changes": [FileDiff, "danger"],
  withdraw: [Undo2, "neutral"],
  request: [UserPlus, "neutral"],
  edit: [Pencil, "neutral"],
  close: [Archive, "neutral"],
  reopen: [ArchiveRestore, "neutral"],
  "apply-started": [Play, "info"],
  applied: [Rocket, "success"],
  "apply-failed": [CircleX, "danger"],
  note: [Info, "info"],
  thread: [MessageSquare, "neutral"],
};

function Entry({ kind, children }: { kind: keyof typeof looks; children: ReactNode }): ReactNode {
  const [Icon, tone] = looks[kind];
  return (
    <li className="relative flex gap-3 pb-4 before:absolute before:inset-y-0 before:left-3 before:w-px before:bg-line last:before:hidden">
      <span className={clsx("relative grid size-6 shrink-0 place-items-center rounded-full", toneClasses[tone])}>
        <Icon aria-hidden className="size-3.5" />
      </span>
      <div className="wrap-anywhere min-w-0 flex-1 space-y-2 text-fg-muted leading-6">{children}</div>
    </li>
  );
}

function Happening({ entry }: { entry: TimelineEntry }): ReactNode {
  const { id, kind, actor, text, href, at, body, canRedact, redacted } = entry;
  const isEdit = kind === "edit";
  return (
    <Entry kind={kind}>
      <div className="flex items-start justify-between gap-2">
        <p>
          {actor && <strong className="font-semibold text-fg">{actor} </strong>}
          {withCode(text)}{" "}
          {kind === "revision" && (
            <>
              Written by <RevisionAuthors revision={entry.revision} />.{" "}
            </>
          )}
          {href && (
            <Link href={href} className="link mr-1">
              {kind === "revision" ? "See what changed" : "Details"}
            </Link>
          )}{" "}
          <Time value={at} className="whitespace-nowrap text-fg-subtle text-xs" />
        </p>
        {canRedact && <RedactButton kind={isEdit ? "earlier title" : "note"} path={`/timeline/${id}`} />}
      </div>
      {body && <Markdown className="rounded-lg border bg-surface px-3 py-2 text-fg">{body}</Markdown>}
      {body && canRedact && <MaskedNotice texts={[body]} />}
      {redacted && <Redacted what={isEdit ? "Earlier title" : "Note"} redaction={redacted} />}
    </Entry>
  );
}

/** A thread that sits in the diff gets a line that leads to it. Any other is shown here whole. */
function ThreadEntry({ thread }: { thread: Thread }): ReactNode {
  const { plan, reading, linked } = useReview();
  const { key, path, anchor, comments, total, resolvedBy, outdated } = thread;
  const [first] = comments;
  if (!key || !anchor || !first || (linked?.astray && holdsLinked(thread, linked))) {
    return (
      <Entry kind="thread">
        <div className="text-fg leading-normal">
          <ThreadCard thread={thread} />
        </div>
      </Entry>
    );
  }
  return (
    <Entry kind="thread">
      <p>
        <strong className="font-semibold text-fg">{first.author.name}</strong> commented on{" "}
        <a href={diffLink(planPath(plan.id, reading), key, path)} className="link font-mono text-xs">
          {anchorText({ ...anchor, address: key })}
        </a>
        {total > 1 && ` (${plural(total, "comment")})`}{" "}
        <Badge tone={resolvedBy === null ? "accent" : "neutral"}>
          {resolvedBy === null ? "Unresolved" : "Resolved"}
        </Badge>{" "}
        {outdated && <Badge tone="warning">Outdated</Badge>}{" "}
        <Time value={first.createdAt} className="whitespace-nowrap text-fg-subtle text-xs" />
      </p>
    </Entry>
  );
}

/** Its row may be filtered out, or gone from this revision, and the text must still be within reach. */
function Unsent({ spot, onClose }: { spot: Spot; onClose(spot: Spot): void }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)} className="space-y-2 text-fg-muted">
      <summary className="wrap-anywhere w-fit">
        Your unsent comment on <code className="text-xs">{anchorText({ address: spot.key, path: spot.path })}</code>
      </summary>
      {open && <NewThread spot={spot} onClose={onClose} />}
    </details>
  );
}

export function Conversation({ newThreads }: { newThreads: NewThreads }): ReactNode {
  const { timeline, threads, threadCounts, reader, reading, send } = useReview();
  const isDrawn = useHydrated() || timeline.length <= ENTRIES_DRAWN_BY_SERVER;
  const entries = [
    ...timeline.map((entry) => ({ at: entry.at, node: <Happening key={entry.id} entry={entry} /> })),
    ...threads.map((thread) => ({
      at: thread.comments[0]?.createdAt ?? "",
      node: <ThreadEntry key={thread.id} thread={thread} />,
    })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return (
    <section id="conversation" aria-label="Conversation" className="scroll-mt-4 border-t pt-5">
      <h2 className="mb-4 font-semibold text-base">Conversation</h2>
      <div className="max-w-3xl space-y-2">
        <div className="pb-2 empty:hidden">
          <MoreThreads count={leftOut(threadCounts, threads)} />
        </div>
        <ol aria-label="Timeline">{isDrawn && entries.map(({ node }) => node)}</ol>
        {[...newThreads.spots].map(([name, spot]) => (
          <Unsent key={name} spot={spot} onClose={newThreads.close} />
        ))}
        {reader.canComment ? (
          <Composer
            slot="plan"
            label="Write a comment on the plan"
            onSend={(body, draftId) => send("/comments", { body: { body, draftId, revision: reading.revision } })}
          />
        ) : (
          <p className="text-fg-subtle">Commenting needs the reviewer role. Ask an admin for it.</p>
        )}
      </div>
    </section>
  );
}
