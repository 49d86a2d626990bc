"use client";

import { Link2, MessageSquarePlus } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { LoneChange } from "@/components/diff/lone-change";
import { Composer } from "@/components/reviews/composer";
import { focusComposer } from "@/components/reviews/composer-focus";
import { useDraft } from "@/components/reviews/drafts";
import { leftOut, MoreThreads } from "@/components/reviews/more-comments";
import { ThreadFrame } from "@/components/reviews/thread-frame";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { Link } from "@/components/ui/link";
import { Select } from "@/components/ui/select";
import { setUrlParams } from "@/components/ui/use-url-state";
import { diffLink } from "@/lib/core/diff-view/query";
import { revealInvisible } from "@/lib/core/diff-view/text";
import { plural } from "@/lib/core/text/words";
import type { FoldedChange } from "@/lib/insight/change-sets/model";
import { changeSetPath } from "@/lib/review/membership/links";
import { planPath } from "@/lib/review/plans/links";
import type { SetThread, SetThreadCount } from "@/lib/review/set-threads/threads";
import { AllowedFor } from "./allowed-for";
import { spotsOf } from "./placement";
import { useSet } from "./set-context";

/** A longer list of apps is filled in once the reader reaches for it. */
const APPS_LISTED_AT_ONCE = 30;

interface FoldedChangeProps {
  change: FoldedChange;
  threads: SetThread[];
  /** Of all its threads, shown or not. */
  counts: SetThreadCount[];
  /** Set when the URL links to this change, with the plan whose rows it asks for. */
  linked?: { planId: string | null };
}

export function FoldedChangeCard({ change, threads, counts, linked }: FoldedChangeProps): ReactNode {
  const { set, screen, shown, named, reader, send, draftName } = useSet();
  const { id, section, sentence, shares, odd } = change;
  const [chosen, setChosen] = useState(linked?.planId);
  const [opened, setOpened] = useState(false);
  const [reached, setReached] = useState(false);
  const share = shares.find(({ planId }) => planId === chosen) ?? shares[0];
  const plan = share && shown.get(share.planId);
  // Not by the change's id, which a push may alter while the text is still unsent.
  const slot = `change ${shares[0]?.planId} ${section} ${shares[0]?.key}`;
  const writing = useDraft(draftName(slot)) !== "" || opened;
  const element = useRef<HTMLElement>(null);
  const isLinked = linked !== undefined;
  useEffect(() => {
    if (isLinked && !element.current?.contains(document.activeElement)) element.current?.scrollIntoView();
  }, [isLinked]);
  if (!share || !plan) return null;

  const page = planPath(plan.planId, plan);
  const query = new URLSearchParams({ ...(screen.view !== "since" && { view: "all" }), change: id, plan: plan.planId });
  function write(): void {
    setOpened(true);
    focusComposer(draftName(slot));
  }

  function choose(planId: string): void {
    setChosen(planId);
    setUrlParams({ change: id, plan: planId });
  }

  return (
    <section
      ref={element}
      id={`change-${id}`}
      aria-label={sentence}
      data-commentable
      className="scroll-mt-4 space-y-1.5"
    >
      <div className="flex flex-wrap items-start gap-x-3 gap-y-1.5">
        <div className="wrap-anywhere min-w-0 flex-1 basis-72">
          <h3 className="font-semibold">
            {revealInvisible(sentence)} {odd && <Badge tone="warning">Odd one out</Badge>}
          </h3>
          {shares.length > 2 && (
            <p className="text-fg-muted text-xs">
              {named(
                shares.map(({ planId }) => planId),
                10,
              )}
            </p>
          )}
        </div>
        <div className="flex min-w-0 max-w-full items-center gap-1 print:hidden">
          {shares.length > 1 && (
            <Select
              aria-label="Show the rows of"
              value={plan.planId}
              onChange={(event) => choose(event.target.value)}
              onPointerDown={() => setReached(true)}
              onFocus={() => setReached(true)}
            >
              {shares
                .filter((one, position) => reached || position < APPS_LISTED_AT_ONCE || one === share)
                .map(({ planId }) => (
                  <option key={planId} value={planId}>
                    {named([planId])}
                  </option>
                ))}
            </Select>
          )}
          <CopyButton
            label="Copy link to this change"
            icon={<Link2 />}
            text={() => `${location.origin}${changeSetPath(set.id)}?${query}`}
          />
          {reader.canComment && (
            <Button data-comment variant="ghost" size="sm" title="Comment (c)" onClick={write}>
              <MessageSquarePlus aria-hidden /> Comment
            </Button>
          )}
        </div>
      </div>
      <LoneChange
        source={plan.source}
        page={page}
        code={plan.code}
        section={section}
        resource={share.key}
        sent={share === shares[0] ? screen.details[id] : undefined}
      />
      <p className="wrap-anywhere text-fg-muted text-xs">
        {share.count > 1 && `This is one of ${plural(share.count, "resource")} with this change in ${plan.label}. `}
        <Link href={diffLink(page, share.key, undefined, section)} className="link">
          Open in the plan for {plan.label}
        </Link>
      </p>
      <AllowedFor change={change} />
      <MoreThreads count={leftOut(counts, threads)} at={counts.map((count) => count.id)} />
      {threads.map((thread) => (
        <ThreadFrame key={thread.id} thread={thread} subject={share.key} />
      ))}
      {writing && (
        <div className="max-w-3xl" onFocusCapture={() => setOpened(true)}>
          <Composer
            slot={slot}
            label="Write a comment on this change"
            onSend={(body, draftId) => send("/comments", { body: { body, draftId, on: spotsOf(change, screen) } })}
            onClose={() => setOpened(false)}
          />
        </div>
      )}
    </section>
  );
}
