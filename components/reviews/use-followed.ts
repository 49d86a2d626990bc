"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { POLL_MS } from "@/components/shell/use-polled";
import { api } from "@/components/ui/api";
import { useHydrated } from "@/components/ui/use-hydrated";
import { partsIn, withNews } from "@/lib/core/text/json-news";
import type { ShownThread } from "@/lib/review/plans/review-model";
import type { WantedThreads } from "@/lib/review/plans/thread-window";
import type { Discussion, Wish } from "./discussion-context";

/** A comment's Markdown is slow to draw, so with more than these the server leaves the threads to the browser. */
const COMMENTS_DRAWN_BY_SERVER = 8;

interface Followable {
  stamp: string;
  threads: ShownThread[];
}

function wantedOf({ threads }: Followable, wishes: Wish[]): WantedThreads {
  return {
    held: threads.map(({ id, total, comments }) => ({
      id,
      total,
      positions: [
        ...comments.map(({ position }) => position),
        ...wishes.flatMap(({ replies }) => (replies?.threadId === id ? replies.positions : [])),
      ],
    })),
    comments: wishes.flatMap(({ comments = [] }) => comments).slice(-100),
    more: wishes.findLast(({ more }) => more)?.more,
  };
}

/**
 * Keeps the state of a plan or set current. A poll asks only whether the stamp has changed. If it has, a second
 * request names what the page holds, and brings the rest.
 */
export function useFollowed<State extends Followable>(
  home: string,
  rendered: State,
  reading: Record<string, number | undefined> = {},
): { state: State } & Pick<Discussion, "send" | "bring"> {
  const client = useQueryClient();
  const path = `${home}/discussion`;
  // A page that is opened again starts from what it was rendered with.
  const [queryKey] = useState([path, rendered.stamp, reading]);
  const wishes = useRef<Wish[]>([]);

  // The shell says when the server is not answering.
  const { data = rendered, refetch } = useQuery({
    queryKey,
    initialData: rendered,
    refetchInterval: POLL_MS,
    async queryFn({ signal }): Promise<State> {
      const known = client.getQueryData<State>(queryKey) ?? rendered;
      const asked = wishes.current;
      const poll = `${path}?${new URLSearchParams({ known: known.stamp })}`;
      if (asked.length === 0 && !(await api<{ changed: boolean }>(poll, { signal })).changed) return known;
      const [parts, wanted] = [partsIn(known), wantedOf(known, asked)];
      const body = { ...reading, ...wanted, known: [...parts.keys()] };
      const state = withNews<State>(parts, (await api<{ news: string }>(path, { body, signal })).news);
      signal.throwIfAborted();
      wishes.current = wishes.current.slice(asked.length);
      // Older threads came in place of any new ones, so those are still to be asked for.
      return wanted.more ? { ...state, stamp: known.stamp } : state;
    },
  });

  const renderedStamp = useRef(rendered.stamp);
  useEffect(() => {
    if (renderedStamp.current !== rendered.stamp) refetch();
    renderedStamp.current = rendered.stamp;
  }, [rendered.stamp, refetch]);

  const send: Discussion["send"] = useCallback(
    async (route, { method = "POST", body } = {}) => {
      // After a refusal too, since a 409 means that the page is behind. A poll that is under way is dropped.
      await api(route.startsWith("/api/") ? route : home + route, { method, body }).finally(refetch);
    },
    [home, refetch],
  );

  const bring: Discussion["bring"] = useCallback(
    async (wish) => {
      wishes.current = [...wishes.current, wish];
      await refetch({ throwOnError: true });
    },
    [refetch],
  );

  const drawsThreads =
    useHydrated() || data.threads.flatMap(({ comments }) => comments).length <= COMMENTS_DRAWN_BY_SERVER;
  const state = useMemo(() => (drawsThreads ? data : { ...data, threads: [] }), [data, drawsThreads]);
  return { state, send, bring };
}
