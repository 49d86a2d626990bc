"use client";

import { useCallback, useMemo } from "react";
import type { Tick } from "@/lib/core/findings/ticks";
import type { Reading, ReviewState } from "@/lib/review/plans/screen";
import type { Review } from "./review-context";
import { useFollowed } from "./use-followed";
import { useLinkedComment } from "./use-linked-comment";

/** Keeps the standing and the discussion current without touching the diff that is being read. */
export function useLiveReview(rendered: ReviewState, { revision, since }: Reading, ticks: Tick[]): Review {
  const { state, send, bring } = useFollowed(`/plans/${rendered.plan.id}`, rendered, { revision, since });
  const drafts = `${state.reader.id} ${state.plan.id}`;
  const draftName = useCallback((slot: string) => `${drafts} ${slot}`, [drafts]);
  const linked = useLinkedComment(state.threads, { bring, draftName });
  return useMemo(
    () => ({ ...state, reading: { revision, since }, ticks, send, bring, linked, draftName }),
    [state, revision, since, ticks, send, bring, linked, draftName],
  );
}
