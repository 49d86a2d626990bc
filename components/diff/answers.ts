"use client";

import { environmentManager, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { createContext, use, useDeferredValue } from "react";
import { api } from "@/components/ui/api";

/** How long an answer outlives its place on screen. On the server, the timer would keep a finished request in memory. */
const gcTime = environmentManager.isServer() ? Number.POSITIVE_INFINITY : 30_000;

/** The route that answers the diff's questions. */
export const SourceContext = createContext("");

export async function fetchAnswer<T>(source: string, query: string, signal?: AbortSignal): Promise<T> {
  const answer = await api<T | null>(`${source}${source.includes("?") ? "&" : "?"}${query}`, { signal });
  if (answer === null) throw new Error("This part of the diff is no longer there. Reload the page.");
  return answer;
}

export interface Asked<T> {
  value?: T;
  error?: string;
  retry: () => void;
}

/** Asks nothing while `query` is undefined, or if the answer was `sent` already. */
export function useAnswer<T>(query: string | undefined, sent?: T): Asked<T> {
  const source = use(SourceContext);
  const { data, error, refetch } = useQuery({
    queryKey: [source, query],
    queryFn: ({ signal }) => fetchAnswer<T>(source, query ?? "", signal),
    enabled: query !== undefined,
    initialData: sent,
    gcTime,
  });
  // Deferred, React draws a long answer in slices and scrolling goes on.
  const value = useDeferredValue(data) === data ? data : undefined;
  return { value, error: error?.message, retry: () => refetch() };
}

export interface Growing<T> {
  items: T[];
  more: () => void;
  loading: boolean;
  error?: string;
}

/** A list that starts as `first` and grows by one answer at a time. */
export function useGrowing<T>(first: T[], queryAfter: (count: number) => string): Growing<T> {
  const source = use(SourceContext);
  const { data, error, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: [source, "growing", queryAfter(first.length)],
    queryFn: ({ pageParam, signal }) => fetchAnswer<T[]>(source, queryAfter(pageParam), signal),
    initialData: { pages: [first], pageParams: [0] },
    initialPageParam: 0,
    getNextPageParam: (page, _pages, start) => start + page.length,
    staleTime: "static",
  });
  return {
    items: data.pages.flat(),
    more: () => fetchNextPage({ cancelRefetch: false }),
    loading: isFetching,
    error: isFetching ? undefined : error?.message,
  };
}
