"use client";

import { useSearchParams } from "next/navigation";
import { useCallback, useState } from "react";

/** Sets query parameters without asking the server. An empty value removes its parameter. */
export function setUrlParams(changes: Record<string, string | null | undefined>): void {
  const url = new URL(window.location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  window.history.replaceState(null, "", url);
}

/** Like `useState`, kept in one query parameter, which is left out while it equals `fallback`. */
export function useUrlState(name: string, fallback = ""): [string, (value: string | null) => void] {
  const inUrl = useSearchParams().get(name) ?? fallback;
  // The router reports the new URL in a transition, too late for a controlled input to keep its caret.
  const [local, setLocal] = useState({ seen: inUrl, value: inUrl, written: [] as string[] });
  if (local.seen !== inUrl) {
    // A late report of something already typed over must not bring it back.
    const isEcho = local.written.includes(inUrl) && inUrl !== local.value;
    setLocal(isEcho ? { ...local, seen: inUrl } : { seen: inUrl, value: inUrl, written: [] });
  }

  const set = useCallback(
    (value: string | null): void => {
      const next = value ?? fallback;
      setLocal(({ seen, written }) => ({ seen, value: next, written: [...written, next] }));
      setUrlParams({ [name]: value === fallback ? null : value });
    },
    [name, fallback],
  );
  return [local.value, set];
}
