"use client";

import { type ReactNode, useState } from "react";
import { ApplyPanel } from "@/components/applies/apply-panel";
import { ChecksPanel } from "@/components/checks/checks-panel";
import { useChecks } from "@/components/checks/use-checks";
import { DiffView } from "@/components/diff/diff-view";
import { CodeContext } from "@/components/diff/source-link";
import { Markdown } from "@/components/ui/markdown";
import type { ReviewScreen } from "@/lib/review/plans/screen";
import { UnknownAuthors } from "./authors";
import { Conversation } from "./conversation";
import { DiscussionContext } from "./discussion-context";
import { SkipToReview } from "./foot-bar";
import { PlanHeader } from "./plan-header";
import { MaskedNotice } from "./redaction";
import { ReviewBar } from "./review-bar";
import { ReviewContext, useReview } from "./review-context";
import { ReadingNotices } from "./revision-bar";
import { StandingPanel } from "./standing-panel";
import { useAnnotations } from "./use-annotations";
import { useLiveReview } from "./use-live-review";
import { NEW_THREAD, useNewThreads } from "./use-new-threads";
import { useViewed } from "./use-viewed";

/** Longer than this, a description would push the findings off the first screen. */
const SHORT_DESCRIPTION = { characters: 400, lines: 4 };

interface ScreenProps {
  screen: ReviewScreen;
  /** Server-rendered warnings, shown above the diff. */
  children?: ReactNode;
}

function Description({ text }: { text: string }): ReactNode {
  if (text.trim() === "") return null;
  const prose = <Markdown className="max-w-3xl">{text}</Markdown>;
  if (text.length <= SHORT_DESCRIPTION.characters && text.split("\n").length <= SHORT_DESCRIPTION.lines) return prose;
  return (
    <details className="space-y-2">
      <summary className="w-fit font-medium">Description</summary>
      {prose}
    </details>
  );
}

function Body({ screen, children }: ScreenProps): ReactNode {
  const { plan, reader, reading, draftName } = useReview();
  const viewed = useViewed(plan.id, reading.revision, screen.viewed);
  const newThreads = useNewThreads(draftName(NEW_THREAD));
  const checks = useChecks(screen.source);
  const annotations = useAnnotations(viewed, newThreads, checks);
  return (
    <>
      <SkipToReview />
      <PlanHeader />
      <div className="-mt-1 -mb-16 space-y-4">
        <Description text={plan.description} />
        {reader.canSubmit && (
          <MaskedNotice
            where="in this plan's title, description or links"
            texts={[plan.title, plan.description, plan.ref, plan.commit, plan.pullRequest, plan.ciUrl]}
          />
        )}
        <StandingPanel />
        <ApplyPanel />
        <UnknownAuthors />
        <ReadingNotices />
        {children}
        <ChecksPanel checks={checks} />
        {/* The outline must end above the review bar. */}
        <div className="[&_nav]:max-h-[calc(100dvh-5rem)]">
          <CodeContext value={screen.code}>
            <DiffView opening={screen.opening} source={screen.source} annotations={annotations} />
          </CodeContext>
        </div>
        <Conversation newThreads={newThreads} />
        <ReviewBar viewed={viewed} />
      </div>
    </>
  );
}

function Live(props: ScreenProps): ReactNode {
  const review = useLiveReview(props.screen.state, props.screen.reading, props.screen.ticks);
  return (
    <ReviewContext value={review}>
      <DiscussionContext value={review}>
        <Body {...props} />
      </DiscussionContext>
    </ReviewContext>
  );
}

function readingOf({ screen: { state, reading } }: ScreenProps): string {
  return `${state.plan.id} ${reading.revision} ${reading.since}`;
}

/**
 * The plan page. A refresh may bring a newer revision, but only a change of `request`, which is what the address asks
 * for, puts it on screen: nobody should approve a diff that was swapped while they read it.
 */
export function PlanReview({ request, ...fresh }: ScreenProps & { request: string }): ReactNode {
  const [held, setHeld] = useState({ request, ...fresh });
  const follows = held.request !== request || readingOf(held) === readingOf(fresh);
  if (follows && held.screen !== fresh.screen) setHeld({ request, ...fresh });
  const shown = follows ? fresh : held;
  return (
    <Live key={readingOf(shown)} screen={shown.screen}>
      {shown.children}
    </Live>
  );
}
