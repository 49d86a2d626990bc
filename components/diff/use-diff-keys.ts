"use client";

import type { RefObject } from "react";
import { useShortcuts } from "@/components/ui/use-shortcuts";

const ANY_STOP = "[data-stop]";
const CHANGE_STOP = "[data-stop=change]";
const COMMENTABLE = "[data-commentable]";

function isOnScreen(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < window.innerHeight;
}

/** The cursor is the focus, so that Tab and screen readers carry on from the same place. */
function cursorIn(root: HTMLElement | null, selector: string): HTMLElement | undefined {
  const stop = document.activeElement?.closest<HTMLElement>(selector);
  return stop && root?.contains(stop) ? stop : undefined;
}

function move(root: HTMLElement | null, selector: string, step: 1 | -1): void {
  const stops = [...(root?.querySelectorAll<HTMLElement>(`${selector}, [data-pending]`) ?? [])];
  const cursor = cursorIn(root, selector);
  // A reader who has scrolled away from the cursor means to go on from what they see.
  const next =
    cursor && isOnScreen(cursor)
      ? stops[stops.indexOf(cursor) + step]
      : (stops.find((stop) => stop.getBoundingClientRect().top >= 0) ?? stops.at(-1));
  // Wait for a page that is still on its way, rather than skip what is in it.
  if (!next || next.hasAttribute("data-pending")) return;
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: selector === CHANGE_STOP ? "start" : "nearest" });
}

export function useDiffKeys(root: RefObject<HTMLElement | null>, canComment: boolean, isPlan: boolean): void {
  const press = (stop: string, button: string): void =>
    cursorIn(root.current, stop)?.querySelector<HTMLElement>(button)?.click();
  const comment = {
    key: "c",
    description: "Comment on this row or resource",
    // In a change set, comments go on the whole of a change that several apps share.
    run: () => press(cursorIn(root.current, COMMENTABLE) ? COMMENTABLE : ANY_STOP, "[data-comment]"),
  };
  const why = { key: "w", description: "Why does this row change?", run: () => press(ANY_STOP, "[data-why]") };
  useShortcuts([
    { key: "j", description: "Next row", run: () => move(root.current, ANY_STOP, 1) },
    { key: "k", description: "Previous row", run: () => move(root.current, ANY_STOP, -1) },
    { key: "n", description: "Next resource", run: () => move(root.current, CHANGE_STOP, 1) },
    { key: "p", description: "Previous resource", run: () => move(root.current, CHANGE_STOP, -1) },
    { key: "o", description: "Open or close this resource", run: () => press(CHANGE_STOP, "[data-toggle]") },
    ...(isPlan ? [why] : []),
    ...(canComment ? [comment] : []),
  ]);
}
