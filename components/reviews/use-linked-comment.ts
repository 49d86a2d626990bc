"use client";

import { useEffect, useEffectEvent, useState } from "react";
import type { ShownThread } from "@/lib/review/plans/review-model";
import type { Discussion, LinkedComment } from "./discussion-context";
import { draftsStarting } from "./drafts";

/** The change that holds a comment may first have to be fetched. */
const WAIT_FOR_CHANGE_MS = 700;
const LOOK_AGAIN_MS = 50;
const ID = /^[\w-]{1,100}$/;

/** Brings the comment that the address names onto the screen, and those with an unsent reply or edit onto the page. */
export function useLinkedComment(
  threads: readonly ShownThread[],
  { bring, draftName }: Pick<Discussion, "bring" | "draftName">,
): LinkedComment | undefined {
  const [linked, setLinked] = useState<LinkedComment>();
  const isHere = (id: string): boolean => threads.some(({ comments }) => comments.some((comment) => comment.id === id));

  const follow = useEffectEvent((): void => {
    const id = /^#comment-(.+)/.exec(location.hash)?.[1];
    setLinked(id ? { id, astray: false } : undefined);
    const drafted = ["reply ", "edit "].flatMap((slot) => draftsStarting(draftName(slot)));
    const comments = [...drafted, id ?? ""].filter((one) => ID.test(one) && !isHere(one));
    // A wish that fails is made again with each poll.
    if (comments.length > 0) bring({ comments }).catch(() => {});
  });

  useEffect(() => {
    follow();
    const onChange = (): void => follow();
    window.addEventListener("hashchange", onChange);
    return () => window.removeEventListener("hashchange", onChange);
  }, []);

  const arrived = linked && isHere(linked.id) ? linked : undefined;
  useEffect(() => {
    if (!arrived) return;
    const since = Date.now();
    const timer = setInterval(() => {
      const element = document.getElementById(`comment-${arrived.id}`);
      if (!element && Date.now() - since < WAIT_FOR_CHANGE_MS) return;
      clearInterval(timer);
      if (element) element.scrollIntoView({ block: "center" });
      else if (!arrived.astray) setLinked({ ...arrived, astray: true });
    }, LOOK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [arrived]);

  return linked;
}

export function holdsLinked({ comments }: ShownThread, linked: LinkedComment | undefined): boolean {
  return comments.some(({ id }) => id === linked?.id);
}
