"use client";

import { useEffect, useState } from "react";
import { api, messageOf } from "@/components/ui/api";

interface Fetched<T> {
  path: string;
  data?: T;
  error?: string;
}

/** The latest answer, which may be for an earlier path: compare `path` to tell. Nothing is asked while `path` is null. */
export function useFetched<T>(path: string | null): Fetched<T> | undefined {
  const [fetched, setFetched] = useState<Fetched<T>>();
  useEffect(() => {
    if (path === null) return;
    const stop = new AbortController();
    api<T>(path, { signal: stop.signal }).then(
      (data) => setFetched({ path, data }),
      (error: unknown) => stop.signal.aborted || setFetched({ path, error: messageOf(error) }),
    );
    return () => stop.abort();
  }, [path]);
  return fetched;
}
