/** Moves the focus into a comment box that may not be drawn yet, and back. Boxes go by the names of their drafts. */

const boxes = new Map<string, HTMLTextAreaElement>();
const openers = new Map<string, Element | null>();
/** Served once, so that a box scrolled back into the page does not pull the reader to it. */
let awaited: string | undefined;

function enter(box: HTMLTextAreaElement): void {
  awaited = undefined;
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

export function focusComposer(name: string): void {
  const box = boxes.get(name);
  openers.set(name, document.activeElement);
  awaited = name;
  if (box) enter(box);
}

/** Gives what takes it off the list again. */
export function registerComposer(name: string, box: HTMLTextAreaElement): () => void {
  boxes.set(name, box);
  if (awaited === name) enter(box);
  return () => {
    if (boxes.get(name) === box) boxes.delete(name);
  };
}

export function focusOpener(name: string): void {
  const opener = openers.get(name);
  openers.delete(name);
  if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
}
