"use client";

import { type ReactNode, useMemo, useState } from "react";
import { SetApplies } from "@/components/applies/set-applies";
import { DiscussionContext } from "@/components/reviews/discussion-context";
import { SkipToReview } from "@/components/reviews/foot-bar";
import type { SetScreen } from "@/lib/insight/change-sets/screen";
import { AppList } from "./app-list";
import { SetConversation } from "./conversation";
import { FoldedChanges } from "./folded-changes";
import { HighFindings } from "./high-findings";
import { MergePanel } from "./merge-panel";
import { SetContext, useLiveSet } from "./set-context";
import { SetHeader } from "./set-header";
import { SetReviewBar } from "./set-review-bar";
import { ViewNotice, Warnings } from "./warnings";

function Live({ screen }: { screen: SetScreen }): ReactNode {
  const live = useLiveSet(screen);
  return (
    <SetContext value={live}>
      <DiscussionContext value={live}>
        <SkipToReview />
        <SetHeader />
        <div className="-mt-1 -mb-16 space-y-4">
          <MergePanel />
          <SetApplies />
          <ViewNotice />
          <HighFindings />
          <Warnings />
          <AppList />
          <FoldedChanges />
          <SetConversation />
          <SetReviewBar />
        </div>
      </DiscussionContext>
    </SetContext>
  );
}

function readingOf({ state, shown }: SetScreen): string {
  return JSON.stringify([
    state.set.id,
    shown.map(({ planId, revision, since, reviewed }) => [planId, revision, since, reviewed]),
  ]);
}

/**
 * A change set's page. A refresh may bring newer plans, but only a change of `request`, which is what the address asks
 * for, puts them on screen: nobody should approve changes that were swapped while they read them.
 */
export function SetReview({ request, json }: { request: string; json: string }): ReactNode {
  // As text, since React writes and reads the thousands of small objects of a large set far more slowly.
  const screen = useMemo(() => JSON.parse(json) as SetScreen, [json]);
  const [held, setHeld] = useState({ request, screen });
  const follows = held.request !== request || readingOf(held.screen) === readingOf(screen);
  if (follows && held.screen !== screen) setHeld({ request, screen });
  const shown = follows ? screen : held.screen;
  return <Live key={readingOf(shown)} screen={shown} />;
}
