"use client";

import { type ReactNode, useMemo } from "react";
import { Composer } from "@/components/reviews/composer";
import { leftOut, MoreThreads } from "@/components/reviews/more-comments";
import { RedactButton, Redacted } from "@/components/reviews/redaction";
import { ThreadFrame } from "@/components/reviews/thread-frame";
import { holdsLinked } from "@/components/reviews/use-linked-comment";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Markdown } from "@/components/ui/markdown";
import { Time } from "@/components/ui/time";
import { setUrlParams } from "@/components/ui/use-url-state";
import type { FoldedChange } from "@/lib/insight/change-sets/model";
import type { Note } from "@/lib/insight/change-sets/state";
import type { RequestEvent } from "@/lib/review/review-requests/json";
import type { SetThread } from "@/lib/review/set-threads/threads";
import { placeThreads } from "./placement";
import { useSet } from "./set-context";

function VerdictNote({ note }: { note: Note }): ReactNode {
  const { reader, named } = useSet();
  const { id, planIds, author, verdict, withdrawn, body, redacted, at } = note;
  return (
    <Card className="space-y-1 px-3 py-2.5">
      <div className="flex items-start gap-2">
        <p className="wrap-anywhere min-w-0 flex-1 text-fg-muted">
          <strong className="font-semibold text-fg">{author.name}</strong>{" "}
          {verdict === "approve" ? "approved" : "requested changes to"} {named(planIds, 3)}{" "}
          {withdrawn && <Badge>Withdrawn</Badge>}{" "}
          <Time value={at} className="whitespace-nowrap text-fg-subtle text-xs" />
        </p>
        {!redacted && (author.id === reader.id || reader.isAdmin) && (
          <RedactButton kind="note" path={`/api/v1/plans/${planIds[0]}/timeline/${id}`} />
        )}
      </div>
      {redacted ? <Redacted what="Note" redaction={redacted} /> : <Markdown>{body}</Markdown>}
    </Card>
  );
}

function RequestLine({ event: { actor, text, planIds, at } }: { event: RequestEvent }): ReactNode {
  const { named } = useSet();
  return (
    <p className="wrap-anywhere text-fg-muted">
      <strong className="font-semibold text-fg">{actor}</strong> {text.replace(/\.$/, "")} for {named(planIds, 3)}.{" "}
      <Time value={at} className="whitespace-nowrap text-fg-subtle text-xs" />
    </p>
  );
}

/** A thread whose change is on the page is read there. */
function ThreadEntry({ thread, place }: { thread: SetThread; place?: FoldedChange }): ReactNode {
  const { plans, named, linked } = useSet();
  const { spots, comments, resolvedBy } = thread;
  const address = spots?.[0]?.address;
  const apps = named(
    plans.flatMap(({ id, app }) => (spots?.some(({ appId }) => appId === app.id) ? id : [])),
    3,
  );
  if (place && !(linked?.astray && holdsLinked(thread, linked))) {
    return (
      <p className="wrap-anywhere text-fg-muted">
        <strong className="font-semibold text-fg">{comments[0]?.author.name}</strong> commented on{" "}
        <button type="button" className="link text-left font-mono text-xs" onClick={() => goToChange(place.id)}>
          {address}
        </button>
        {apps && ` in ${apps}`}{" "}
        <Badge tone={resolvedBy === null ? "accent" : "neutral"}>
          {resolvedBy === null ? "Unresolved" : "Resolved"}
        </Badge>
      </p>
    );
  }
  return (
    <ThreadFrame thread={thread} subject={address ?? "the change set"}>
      {address && (
        <p className="wrap-anywhere bg-subtle px-3 py-1.5 text-fg-muted text-xs">
          On <code>{address}</code>
          {apps && ` in ${apps}`}, which is not among the changes shown
        </p>
      )}
    </ThreadFrame>
  );
}

/** The address brings out a change that is not drawn yet. One that it already names needs the scroll. */
function goToChange(id: string): void {
  setUrlParams({ change: id, plan: null });
  document.getElementById(`change-${id}`)?.scrollIntoView();
}

export function SetConversation(): ReactNode {
  const { screen, threads, threadCounts, notes, requestEvents, reader, send } = useSet();
  const places = useMemo(() => placeThreads(threads, screen), [threads, screen]);
  const entries = [
    ...notes.map((note) => ({ at: note.at, node: <VerdictNote key={note.id} note={note} /> })),
    ...requestEvents.map((event) => ({
      at: event.at,
      node: <RequestLine key={event.at + event.text} event={event} />,
    })),
    ...threads.map((thread) => ({
      at: thread.comments[0]?.createdAt ?? "",
      node: <ThreadEntry key={thread.id} thread={thread} place={places.get(thread.id)} />,
    })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  if (entries.length + threadCounts.length === 0 && !reader.canComment) return null;
  return (
    <section id="conversation" aria-label="Conversation" className="scroll-mt-4 border-t pt-5">
      <h2 className="mb-4 font-semibold text-base">Conversation</h2>
      <div className="max-w-3xl space-y-3">
        <MoreThreads count={leftOut(threadCounts, threads)} />
        {entries.map(({ node }) => node)}
        {reader.canComment && (
          <>
            <Composer
              slot="set"
              label="Write a comment on all the plans"
              onSend={(body, draftId) => send("/comments", { body: { body, draftId } })}
            />
            <p className="text-fg-subtle text-xs">Anyone who may see one of a thread’s apps can read it.</p>
          </>
        )}
      </div>
    </section>
  );
}
