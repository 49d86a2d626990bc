"use client";

import { use, useCallback, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import type { Listing, Pin, PinnedChange } from "@/lib/core/diff-view/model";
import { ask, readTarget } from "@/lib/core/diff-view/query";
import { AnswersContext, type Asked, useAnswer } from "./answers";
import { scrollAndHold } from "./scroll-and-hold";
import type { Arrival } from "./view-context";

/** Servers refuse a request line much longer than this. */
const LONGEST_PIN_QUERY = 5000;

/** The listing for `query`, or the last one while that is on its way. */
export function useListing(opening: Listing, query: string): Asked<Listing> & { value: Listing } {
  const answers = use(AnswersContext);
  const asked = useAnswer<Listing>(query === opening.query ? undefined : query);
  const [latest, setLatest] = useState(opening);
  const arrived = query === opening.query ? opening : asked.value;
  if (arrived && arrived.query !== latest.query) setLatest(arrived);
  // Deferred, so that drawing a new listing never holds up typing.
  const listing = useDeferredValue(latest);

  useMemo(() => {
    for (const { list, page, entries } of listing.pages)
      answers.remember(ask("entries", { list, page }, listing.filter), entries);
    answers.remember(ask("outline", { page: 0 }, listing.filter), listing.outline);
  }, [answers, listing]);
  return { ...asked, value: listing };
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
  const answers = use(AnswersContext);
  const [found, setFound] = useState<PinnedChange[]>([]);
  const queries = pinQueries(pins, filter).join("\n");
  useEffect(() => {
    let wanted = true;
    const requests = queries.split("\n").flatMap((query) => (query ? [answers.get<PinnedChange[]>(query)] : []));
    // Without its pin a thread is still there, behind its fold, so a failure needs no message of its own.
    Promise.allSettled(requests).then((results) => {
      const next = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
      if (wanted) setFound((current) => (current.length + next.length === 0 ? current : next));
    });
    return () => {
      wanted = false;
    };
  }, [answers, queries]);
  return found;
}
