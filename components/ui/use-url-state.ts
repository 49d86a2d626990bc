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
  const [local, setLocal] = useState({ seen: inUrl, value: inUrl });
  if (local.seen !== inUrl) setLocal({ seen: inUrl, value: inUrl });

  const set = useCallback(
    (value: string | null): void => {
      setLocal((current) => ({ ...current, value: value ?? fallback }));
      setUrlParams({ [name]: value === fallback ? null : value });
    },
    [name, fallback],
  );
  return [local.value, set];
}
