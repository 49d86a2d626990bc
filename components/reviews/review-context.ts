"use client";

import { createContext, use } from "react";
import type { Tick } from "@/lib/core/findings/ticks";
import type { Reading, ReviewState } from "@/lib/review/plans/screen";
import type { Discussion } from "./discussion-context";

export interface Review extends ReviewState, Pick<Discussion, "send" | "bring" | "linked" | "draftName"> {
  reading: Reading;
  ticks: Tick[];
}

export const ReviewContext = createContext<Review | undefined>(undefined);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error("This belongs inside the plan page.");
  return review;
}
