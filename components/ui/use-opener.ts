"use client";

import { type RefObject, useEffect, useRef } from "react";

/** For the button behind a comment box, a dialog or a run of dialogs: it gets the focus back when they close. */
export function useOpener(open: boolean): RefObject<HTMLButtonElement | null> {
  const opener = useRef<HTMLButtonElement>(null);
  useEffect(() => (open ? () => opener.current?.focus() : undefined), [open]);
  return opener;
}
