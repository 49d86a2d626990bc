"use client";

import { useRouter } from "next/navigation";
import { useEffect, useState, useTransition } from "react";
import { ApiError, api } from "@/components/ui/api";

/**
 * Asks `path` again and again while the tab is visible, and refreshes the page when the answer's stamp is not the one
 * it was rendered with.
 */
export function usePolled<T extends { stamp: string }>(
  path: string,
  rendered: T,
  everyMs = 2500,
): { latest: T; unreachable: boolean } {
  const router = useRouter();
  const [latest, setLatest] = useState(rendered);
  const [failures, setFailures] = useState(0);
  const [refreshing, startRefresh] = useTransition();
  const { stamp } = rendered;

  useEffect(() => {
    if (refreshing) return;
    const stop = new AbortController();
    let timer = setTimeout(poll, everyMs);
    async function poll(): Promise<void> {
      try {
        if (!document.hidden) {
          const answer = await api<T>(path, { signal: stop.signal });
          setLatest(answer);
          setFailures(0);
          if (answer.stamp !== stamp) startRefresh(() => router.refresh());
        }
      } catch (error) {
        if (stop.signal.aborted) return;
        // Signed out or shut out: the refresh leads to the page that says so.
        if (error instanceof ApiError && [401, 403].includes(error.status)) router.refresh();
        else setFailures((count) => count + 1);
      }
      if (!stop.signal.aborted) timer = setTimeout(poll, everyMs);
    }
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [path, stamp, everyMs, refreshing, router]);

  return { latest, unreachable: failures > 1 };
}
