"use client";

import { createContext, use, useCallback, useMemo } from "react";
import type { Discussion } from "@/components/reviews/discussion-context";
import { useFollowed } from "@/components/reviews/use-followed";
import { useLinkedComment } from "@/components/reviews/use-linked-comment";
import { listed } from "@/lib/core/text/words";
import type { PlanOnScreen, SetScreen } from "@/lib/insight/change-sets/screen";
import type { SetState } from "@/lib/insight/change-sets/state";

export interface LiveSet extends SetState, Pick<Discussion, "send" | "bring" | "linked" | "draftName"> {
  /** What is being read, which no poll changes. */
  screen: SetScreen;
  /** By plan. */
  shown: ReadonlyMap<string, PlanOnScreen>;
  /** The set has other plans or revisions than those on screen. */
  behind: boolean;
  /** The apps of these plans, in words. */
  named(planIds: readonly string[], limit?: number): string;
}

export const SetContext = createContext<LiveSet | undefined>(undefined);

export function useSet(): LiveSet {
  const set = use(SetContext);
  if (!set) throw new Error("This belongs inside the change set's page.");
  return set;
}

/** Keeps the standing and the threads current without touching the changes that are being read. */
export function useLiveSet(screen: SetScreen): LiveSet {
  const { state, send, bring } = useFollowed(`/change-sets/${screen.state.set.id}`, screen.state);
  const drafts = `${state.reader.id} ${state.set.id}`;
  const draftName = useCallback((slot: string) => `${drafts} ${slot}`, [drafts]);
  const linked = useLinkedComment(state.threads, { bring, draftName });

  return useMemo(() => {
    const shown = new Map(screen.shown.map((plan) => [plan.planId, plan]));
    const labels = new Map(screen.shown.map(({ planId, label }) => [planId, label]));
    for (const { id, label } of state.plans) labels.set(id, label);
    return {
      ...state,
      screen,
      shown,
      behind:
        state.plans.length !== shown.size ||
        state.plans.some(({ id, revision }) => shown.get(id)?.revision !== revision),
      named: (planIds, limit) =>
        listed(
          planIds.flatMap((id) => labels.get(id) ?? []),
          limit,
        ),
      send,
      bring,
      linked,
      draftName,
    };
  }, [state, screen, send, bring, linked, draftName]);
}
