"use client";

import { useEffect, useRef } from "react";

export interface Shortcut {
  /** A `KeyboardEvent.key`, such as `j` or `/`. `mod+k` is Ctrl or Command with K. */
  key: string;
  description: string;
  run: () => void;
}

const DISABLED_KEY = "statehouse.shortcuts-off";

/** In order of mounting. The last to claim a key gets it. */
const registry = new Set<{ current: readonly Shortcut[] }>();

export function activeShortcuts(): Shortcut[] {
  const all = [...registry].flatMap((entry) => entry.current);
  return [...new Map(all.map((shortcut) => [shortcut.key, shortcut])).values()];
}

export function areShortcutsEnabled(): boolean {
  return localStorage.getItem(DISABLED_KEY) === null;
}

export function setShortcutsEnabled(enabled: boolean): void {
  if (enabled) localStorage.removeItem(DISABLED_KEY);
  else localStorage.setItem(DISABLED_KEY, "1");
}

/** Ctrl or Command with Enter, which sends a comment or a dialog's form. */
export function isSendChord(event: Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey">): boolean {
  return event.key === "Enter" && (event.ctrlKey || event.metaKey);
}

function ownsKeyboard(target: EventTarget | null): boolean {
  const owners =
    "input:not([type=checkbox],[type=radio]), textarea, select, [contenteditable], [role=dialog], [role=menu]";
  return target instanceof Element && target.closest(owners) !== null;
}

function dispatch(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || event.altKey) return;
  const chord = event.ctrlKey || event.metaKey;
  // `?` stays on, since its dialog holds the switch.
  if (!chord && (ownsKeyboard(event.target) || (event.key !== "?" && !areShortcutsEnabled()))) return;
  const key = chord ? `mod+${event.key}` : event.key;
  const shortcut = activeShortcuts().find((candidate) => candidate.key === key);
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run();
}

/** Binds keys while the component is mounted, and lists them in the `?` dialog. The array need not be stable. */
export function useShortcuts(shortcuts: readonly Shortcut[]): void {
  const latest = useRef(shortcuts);
  useEffect(() => {
    latest.current = shortcuts;
  });
  useEffect(() => {
    registry.add(latest);
    window.addEventListener("keydown", dispatch);
    return () => {
      registry.delete(latest);
      if (registry.size === 0) window.removeEventListener("keydown", dispatch);
    };
  }, []);
}
