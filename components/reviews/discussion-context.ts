"use client";

import { createContext, use } from "react";
import type { WantedThreads } from "@/lib/review/plans/thread-window";

/** What a reader can ask to see beyond what the page was sent. */
export interface Wish extends Pick<WantedThreads, "comments" | "more"> {
  replies?: { threadId: string; positions: number[] };
}

/** The one that the page's address names. */
export interface LinkedComment {
  id: string;
  /** The change that its thread sits at is not drawn, so the conversation shows the thread whole. */
  astray: boolean;
}

/** What comments need of the page around them, be it a plan's or a change set's. */
export interface Discussion {
  reader: { id: string; isAdmin: boolean; canComment: boolean };
  /** Only a plan has revisions. */
  reading?: { revision: number };
  /** Calls a route under the plan or set, then shows its effect. It rejects if the call fails. */
  send(path: string, request?: { method?: "POST" | "PATCH" | "DELETE"; body?: unknown }): Promise<void>;
  /** Adds threads or comments to the page. It rejects if that fails. */
  bring(wish: Wish): Promise<void>;
  linked?: LinkedComment;
  /** The name of one of this reader's drafts on the plan or set. */
  draftName(slot: string): string;
}

export const DiscussionContext = createContext<Discussion | undefined>(undefined);

export function useDiscussion(): Discussion {
  const discussion = use(DiscussionContext);
  if (!discussion) throw new Error("This belongs inside the page of a plan or a change set.");
  return discussion;
}
