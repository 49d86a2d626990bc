"use client";

import { clsx } from "clsx";
import { Pencil } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { isEditConflict } from "@/components/ui/api";
import { Avatar } from "@/components/ui/avatar";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Markdown } from "@/components/ui/markdown";
import { Time } from "@/components/ui/time";
import { useOpener } from "@/components/ui/use-opener";
import type { AnyComment, EarlierBody } from "@/lib/review/plans/review-model";
import { Composer } from "./composer";
import { focusComposer } from "./composer-focus";
import { useDiscussion } from "./discussion-context";
import { useDraft, writeDraft } from "./drafts";
import { MaskedNotice, RedactButton, Redacted } from "./redaction";

function EditHistory({ earlier }: { earlier: EarlierBody[] }): ReactNode {
  return (
    <ol aria-label="Earlier versions" className="mt-2 space-y-2 border-l-2 pl-3">
      {earlier.toReversed().map(({ body, replacedAt }) => (
        <li key={replacedAt}>
          <p className="text-fg-subtle text-xs">
            Until <Time value={replacedAt} absolute />
          </p>
          <Markdown className="text-fg-muted">{body}</Markdown>
        </li>
      ))}
    </ol>
  );
}

export function Comment({ comment }: { comment: AnyComment }): ReactNode {
  const { reader, reading, send, draftName, linked } = useDiscussion();
  const { id, author, body, earlier, revision, redacted } = comment;
  const isOwn = author.id === reader.id;
  const slot = `edit ${id}`;
  const [opened, setOpened] = useState(false);
  const [showsHistory, setShowsHistory] = useState(false);
  const draft = draftName(slot);
  // How many edits the comment had when the draft began. Like the draft, it outlasts a reload.
  const beginning = draftName(`edits before ${id}`);
  const editsBefore = useDraft(beginning);
  const replaced = editsBefore === "" ? undefined : earlier[Number(editsBefore)];
  const [warned, setWarned] = useState(false);
  const editing = (useDraft(draft) !== "" || opened) && !redacted;

  const opener = useOpener(editing);

  // An edit that was begun holds a copy of the text.
  useEffect(() => {
    if (redacted) writeDraft(draft, "");
  }, [redacted, draft]);

  function edit(): void {
    writeDraft(draft, body);
    writeDraft(beginning, String(earlier.length));
    setWarned(false);
    setOpened(true);
    focusComposer(draft);
  }

  async function save(text: string): Promise<void> {
    const expected = { body: replaced && !warned ? replaced.body : body };
    await send(`/comments/${id}`, { method: "PATCH", body: { body: text, expected } }).catch((error: unknown) => {
      if (isEditConflict(error)) setWarned(true);
      throw error;
    });
  }

  function close(): void {
    writeDraft(beginning, "");
    setOpened(false);
  }

  return (
    <div
      id={`comment-${id}`}
      className={clsx("flex scroll-mt-24 gap-2.5 px-3 py-2.5", linked?.id === id && "bg-accent-soft")}
    >
      <Avatar name={author.name} />
      <div className="min-w-0 flex-1">
        <div className="flex min-h-6 flex-wrap items-center gap-x-2 text-fg-subtle text-xs">
          <span title={author.email} className="wrap-anywhere font-semibold text-fg text-sm">
            {author.name}
          </span>
          <a href={`#comment-${id}`} className="flex min-h-6 items-center hover:underline">
            <Time value={comment.createdAt} />
          </a>
          {revision !== reading?.revision && <span>on revision {revision}</span>}
          {earlier.length > 0 && (
            <button
              type="button"
              aria-expanded={showsHistory}
              className="min-h-6 underline decoration-dotted underline-offset-2 hover:text-fg"
              onClick={() => setShowsHistory(!showsHistory)}
            >
              edited
            </button>
          )}
          {!redacted && !editing && (
            <span className="ml-auto flex">
              {isOwn && reader.canComment && (
                <Button ref={opener} variant="ghost" size="icon" aria-label="Edit comment" title="Edit" onClick={edit}>
                  <Pencil />
                </Button>
              )}
              {(isOwn || reader.isAdmin) && <RedactButton kind="comment" path={`/comments/${id}`} />}
            </span>
          )}
        </div>
        {editing && warned && (
          <Callout tone="warning" title="It now reads" className="mb-2">
            <Markdown>{body}</Markdown>
          </Callout>
        )}
        {editing ? (
          <Composer slot={slot} label="Edit your comment" action="Save" onSend={save} onClose={close} />
        ) : (
          !redacted && <Markdown>{body}</Markdown>
        )}
        {redacted && <Redacted redaction={redacted} />}
        {isOwn && !editing && <MaskedNotice texts={[body]} />}
        {showsHistory && !redacted && <EditHistory earlier={earlier} />}
      </div>
    </div>
  );
}
