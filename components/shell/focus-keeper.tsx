"use client";

import { useEffect } from "react";

const OVERLAYS = "[role=dialog], [role=menu]";

/** The element and all around it, since a removed element forgets where it was. */
function trailOf(element: HTMLElement): HTMLElement[] {
  const parent = element.parentElement;
  return parent && parent !== document.body ? [element, ...trailOf(parent)] : [element];
}

function canHold(element: HTMLElement): boolean {
  return element.isConnected && !element.matches(":disabled");
}

/** Never a neighbouring button: a second Enter would press it. */
function refocus(trail: HTMLElement[]): void {
  const [nearest, ...around] = trail.filter(canHold);
  if (!nearest) return;
  const home = nearest === trail[0] ? nearest : (nearest.closest<HTMLElement>("[data-focus-home]") ?? nearest);
  for (const element of [home, ...around]) {
    if (!element.matches("a[href], button, input, select, textarea, summary, [tabindex]")) {
      element.tabIndex = -1;
      element.dataset.standIn = "";
    }
    element.focus({ preventScroll: true });
    if (document.activeElement === element) return;
  }
}

/** A browser counts a control as in view while a sticky bar lies over it. */
function uncover(element: HTMLElement): void {
  const { left, top, bottom, width, height } = element.getBoundingClientRect();
  const isCovered = [top + 1, bottom - 1].some((y) => {
    const bar = document.elementFromPoint(left + width / 2, y)?.closest("[data-sticky]");
    return bar && !bar.contains(element) && !element.contains(bar);
  });
  if (isCovered && height < innerHeight / 2) element.scrollIntoView({ block: "center" });
}

/** Keeps the keyboard's focus in sight, and near its place when the control that had it goes. */
export function FocusKeeper(): null {
  useEffect(() => {
    let held: { trail: HTMLElement[]; page: string } | undefined;
    let behindOverlay: HTMLElement[] = [];
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true, passive: true };

    function note({ target }: FocusEvent): void {
      if (!(target instanceof HTMLElement)) return;
      held = { trail: trailOf(target), page: location.pathname };
      if (!target.closest(OVERLAYS)) behindOverlay = held.trail;
      if (target.matches(":focus-visible") && !("standIn" in target.dataset))
        requestAnimationFrame(() => uncover(target));
    }

    const changes = new MutationObserver(() => {
      const [last] = held?.trail ?? [];
      if (!held || !last || canHold(last)) return;
      const { trail, page } = held;
      held = undefined;
      const isLost = document.activeElement === document.body || document.activeElement === last;
      if (!isLost || page !== location.pathname) return;
      // A shortcut can open a dialog before anything has had the focus.
      const fallback = document.getElementById("review") ?? document.querySelector("main");
      refocus([trail, behindOverlay].find((some) => some.some(canHold)) ?? (fallback ? [fallback] : []));
    });

    document.addEventListener("focusin", note, options);
    // Whoever points or scrolls elsewhere has let go of the focus.
    for (const act of ["pointerdown", "wheel"]) document.addEventListener(act, () => (held = undefined), options);
    changes.observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
    return () => {
      listening.abort();
      changes.disconnect();
    };
  }, []);
  return null;
}
