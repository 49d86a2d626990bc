"use client";

import { createContext, use } from "react";

/** What comments need of the page around them, be it a plan's or a change set's. */
export interface Discussion {
  reader: { id: string; isAdmin: boolean; canComment: boolean };
  /** Only a plan has revisions. */
  reading?: { revision: number };
  /** Calls a route under the plan or set, then shows its effect. It rejects if the call fails. */
  send(path: string, request?: { method?: "POST" | "PATCH" | "DELETE"; body?: unknown }): Promise<void>;
  /** The name of one of this reader's drafts on the plan or set. */
  draftName(slot: string): string;
}

export const DiscussionContext = createContext<Discussion | undefined>(undefined);

export function useDiscussion(): Discussion {
  const discussion = use(DiscussionContext);
  if (!discussion) throw new Error("This belongs inside the page of a plan or a change set.");
  return discussion;
}
