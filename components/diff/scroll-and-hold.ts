const HOLD_MS = 2000;
const READER_ACTS = ["wheel", "touchstart", "pointerdown", "keydown"];

/** The blocks around a target get their true heights only once they are drawn, so it is held in place for a moment. */
export function scrollAndHold(element: HTMLElement, block: ScrollLogicalPosition): void {
  element.scrollIntoView({ block });
  const resizes = new ResizeObserver(() => element.scrollIntoView({ block }));
  resizes.observe(document.body);
  const held = new AbortController();
  const release = (): void => {
    resizes.disconnect();
    held.abort();
  };
  for (const act of READER_ACTS)
    window.addEventListener(act, release, { signal: held.signal, capture: true, passive: true });
  setTimeout(release, HOLD_MS);
}
