"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useTransition } from "react";
import { ApiError } from "@/components/ui/api";

export const POLL_MS = 2500;

function isShutOut(error: Error | null): boolean {
  return error instanceof ApiError && [401, 403].includes(error.status);
}

/**
 * Asks `path` again and again while the tab is visible, and refreshes the page when the answer's stamp is not the one
 * it was rendered with.
 */
export function usePolled<T extends { stamp: string }>(path: string, rendered: T): { latest: T; unreachable: boolean } {
  const router = useRouter();
  const [refreshing, startRefresh] = useTransition();
  const {
    data = rendered,
    dataUpdatedAt,
    error,
    errorUpdatedAt,
    failureCount,
  } = useQuery<T>({
    // A new render drops what was heard before it.
    queryKey: [path, rendered],
    initialData: rendered,
    refetchInterval: !refreshing && POLL_MS,
    retry: (_count, failure) => !isShutOut(failure),
    retryDelay: POLL_MS,
  });

  // For someone signed out or shut out, the refresh leads to the page that says so.
  const foundBehindAt = isShutOut(error) ? errorUpdatedAt : data.stamp !== rendered.stamp && dataUpdatedAt;
  useEffect(() => {
    if (foundBehindAt) startRefresh(() => router.refresh());
  }, [foundBehindAt, router]);

  return { latest: data, unreachable: failureCount > 1 };
}
