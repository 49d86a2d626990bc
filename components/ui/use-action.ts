"use client";

import { useRouter } from "next/navigation";
import { useState, useTransition } from "react";
import { isEditConflict, messageOf } from "./api";

export interface Action<Args extends unknown[]> {
  /** Resolves to whether it succeeded. It never rejects. */
  run: (...args: Args) => Promise<boolean>;
  /** Stays true until the refreshed page has arrived. */
  pending: boolean;
  error: string | undefined;
  reset: () => void;
}

/** Runs a write, then refreshes the page's server data. */
export function useAction<Args extends unknown[]>(
  act: (...args: Args) => Promise<unknown>,
  { refresh = true }: { refresh?: boolean } = {},
): Action<Args> {
  const router = useRouter();
  const [running, setRunning] = useState(false);
  const [refreshing, startRefresh] = useTransition();
  const [error, setError] = useState<string>();

  async function run(...args: Args): Promise<boolean> {
    setRunning(true);
    setError(undefined);
    try {
      await act(...args);
      if (refresh) startRefresh(() => router.refresh());
      return true;
    } catch (cause) {
      setError(messageOf(cause));
      if (refresh && isEditConflict(cause)) startRefresh(() => router.refresh());
      return false;
    } finally {
      setRunning(false);
    }
  }

  return { run, pending: running || refreshing, error, reset: () => setError(undefined) };
}
