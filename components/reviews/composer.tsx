"use client";

import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { MentionTextarea } from "@/components/mentions/mention-textarea";
import { Button } from "@/components/ui/button";
import { Markdown } from "@/components/ui/markdown";
import { useAction } from "@/components/ui/use-action";
import { isSendChord } from "@/components/ui/use-shortcuts";
import { withCode } from "@/components/ui/with-code";
import { focusComposer, focusOpener, registerComposer } from "./composer-focus";
import { useDiscussion } from "./discussion-context";
import { useDraft, writeDraft } from "./drafts";

interface ComposerProps {
  /** Names the draft within this plan or set. */
  slot: string;
  label: string;
  action?: string;
  /** `draftId` stays the same until the text is sent, so that trying again never posts it twice. */
  onSend(body: string, draftId: string): Promise<void>;
  /** Called when the text has been sent or given up. With it there is a Cancel button. */
  onClose?(): void;
}

function newDraftId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

export function Composer({ slot, label, action = "Comment", onSend, onClose }: ComposerProps): ReactNode {
  const name = useDiscussion().draftName(slot);
  const text = useDraft(name);
  const [previewing, setPreviewing] = useState(false);
  const [draftId, setDraftId] = useState(newDraftId);
  const box = useRef<HTMLTextAreaElement>(null);
  const frame = useRef<HTMLDivElement>(null);
  const isEmpty = text.trim() === "";
  const showsPreview = previewing && !isEmpty;

  useEffect(() => {
    if (box.current && !showsPreview) return registerComposer(name, box.current);
  }, [name, showsPreview]);

  function finish(): void {
    // The reader may have gone elsewhere while it was being sent.
    if (frame.current?.contains(document.activeElement)) (onClose ? focusOpener : focusComposer)(name);
    writeDraft(name, "");
    setDraftId(newDraftId());
    setPreviewing(false);
    onClose?.();
  }

  const sending = useAction(() => onSend(text, draftId).then(finish), { refresh: false });

  function send(): void {
    if (!isEmpty && !sending.pending) sending.run();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isSendChord(event)) send();
    // A text is kept, and the box with it.
    if (event.key === "Escape" && onClose) {
      if (isEmpty) finish();
      else focusOpener(name);
    }
  }

  return (
    <div ref={frame} className="space-y-2">
      {showsPreview ? (
        <Markdown className="min-h-20 rounded-md border bg-surface px-2.5 py-1.5">{text}</Markdown>
      ) : (
        <MentionTextarea
          ref={box}
          aria-label={label}
          placeholder={`${label}…`}
          value={text}
          maxLength={50_000}
          readOnly={sending.pending}
          onChange={(event) => writeDraft(name, event.target.value)}
          onKeyDown={onKeyDown}
          className="field-sizing-content max-h-96 min-h-20 scroll-mb-32"
        />
      )}
      {sending.error && (
        <p role="alert" className="text-danger text-xs">
          {withCode(sending.error)} Your text is kept.
        </p>
      )}
      <div className="flex flex-wrap items-center gap-2">
        <Button variant="ghost" size="sm" disabled={isEmpty} onClick={() => setPreviewing(!showsPreview)}>
          {showsPreview ? "Write" : "Preview"}
        </Button>
        <span className="hidden text-fg-subtle text-xs sm:inline">
          Markdown, and @ to mention. Ctrl or ⌘ + Enter sends.
        </span>
        <span className="ml-auto flex gap-2">
          {onClose && (
            <Button size="sm" onClick={finish}>
              {isEmpty ? "Cancel" : "Discard"}
            </Button>
          )}
          <Button variant="primary" size="sm" disabled={isEmpty} pending={sending.pending} onClick={send}>
            {action}
          </Button>
        </span>
      </div>
    </div>
  );
}
