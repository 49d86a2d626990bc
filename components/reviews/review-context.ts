"use client";

import { createContext, use } from "react";
import type { Reading, ReviewState } from "@/lib/review/plans/screen";

export interface Review extends ReviewState {
  reading: Reading;
  /** Calls a route under this plan, then shows its effect. It rejects if the call fails. */
  send(path: string, request?: { method?: "POST" | "PATCH" | "DELETE"; body?: unknown }): Promise<void>;
  /** The name of one of this reader's drafts on this plan. */
  draftName(slot: string): string;
}

export const ReviewContext = createContext<Review | undefined>(undefined);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error("This belongs inside the plan page.");
  return review;
}
