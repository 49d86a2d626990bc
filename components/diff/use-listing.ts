"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { use, useCallback, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import type { Listing, Pin, PinnedChange } from "@/lib/core/diff-view/model";
import { ask, readTarget } from "@/lib/core/diff-view/query";
import { type Asked, fetchAnswer, SourceContext, useAnswer } from "./answers";
import { scrollAndHold } from "./scroll-and-hold";
import type { Arrival } from "./view-context";

/** Servers refuse a request line much longer than this. */
const LONGEST_PIN_QUERY = 5000;
const NO_PINS: readonly PinnedChange[] = [];

/** The listing for `query`, or the last one while that is on its way. */
export function useListing(opening: Listing, query: string): Asked<Listing> & { value: Listing } {
  const asked = useAnswer<Listing>(query === opening.query ? undefined : query);
  const [latest, setLatest] = useState(opening);
  const arrived = query === opening.query ? opening : asked.value;
  if (arrived && arrived.query !== latest.query) setLatest(arrived);
  // Deferred, so that drawing a new listing never holds up typing.
  return { ...asked, value: useDeferredValue(latest) };
}

/** `visit` counts the times a link was followed, since following the same one again must scroll again. */
export function useArrival(listing: Listing, visit: number, isCurrent: boolean): Arrival | undefined {
  const landed = useRef("");
  const journey = `${visit} ${listing.query}`;
  const land = useCallback(
    (element: HTMLElement | null): void => {
      if (!element || !isCurrent || landed.current === journey) return;
      landed.current = journey;
      // After the router's own scroll to the top of a new page.
      requestAnimationFrame(() => {
        scrollAndHold(element, element.dataset.stop === "row" ? "center" : "start");
        element.focus({ preventScroll: true });
      });
    },
    [journey, isCurrent],
  );
  useEffect(() => {
    if (!listing.target) landed.current = "";
  }, [listing.target]);
  return useMemo(() => {
    const { target, query } = listing;
    return typeof target === "object"
      ? { ...target, path: readTarget(new URLSearchParams(query))?.path, visit: journey, land }
      : undefined;
  }, [listing, journey, land]);
}

function pinQueries(pins: readonly Pin[], filter: string): string[] {
  const fields = new Set(
    pins.map(({ key, path }) => `&pin=${encodeURIComponent(JSON.stringify([key, ...(path ?? [])]))}`),
  );
  const queries: string[] = [];
  for (const field of fields) {
    const hasRoom = (queries.at(-1)?.length ?? LONGEST_PIN_QUERY) + field.length < LONGEST_PIN_QUERY;
    queries.push((hasRoom ? queries.pop() : ask("pins", {}, filter)) + field);
  }
  return queries;
}

export function usePins(pins: readonly Pin[], filter: string): readonly PinnedChange[] {
  const source = use(SourceContext);
  const queries = pinQueries(pins, filter);
  const { data } = useQuery({
    queryKey: [source, queries],
    // Without its pin a thread is still there, behind its fold, so a failure needs no message of its own.
    async queryFn({ signal }) {
      const asked = queries.map((query) => fetchAnswer<PinnedChange[]>(source, query, signal).catch(() => []));
      return (await Promise.all(asked)).flat();
    },
    placeholderData: keepPreviousData,
  });
  // Another empty list would redraw every change.
  return data?.length ? data : NO_PINS;
}
