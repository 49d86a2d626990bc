"use client";

import { useSyncExternalStore } from "react";

const PREFIX = "statehouse.draft ";

/** Typing must go on working where the browser refuses storage, so this comes first. */
const inMemory = new Map<string, string>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function stored<T>(read: (storage: Storage) => T): T | undefined {
  try {
    return read(localStorage);
  } catch {
    return undefined;
  }
}

export function writeDraft(name: string, text: string): void {
  inMemory.set(name, text);
  stored((storage) => (text ? storage.setItem(PREFIX + name, text) : storage.removeItem(PREFIX + name)));
  for (const listener of listeners) listener();
}

function readDraft(name: string): string {
  return inMemory.get(name) ?? stored((storage) => storage.getItem(PREFIX + name)) ?? "";
}

/** Unsent text, which outlasts a reload, a failed request and being scrolled out of the page. */
export function useDraft(name: string): string {
  return useSyncExternalStore(
    subscribe,
    () => readDraft(name),
    () => "",
  );
}

/** What follows `start` in the name of each stored draft. */
export function draftsStarting(start: string): string[] {
  const names = stored((storage) => Object.keys(storage)) ?? [];
  return names.filter((name) => name.startsWith(PREFIX + start)).map((name) => name.slice((PREFIX + start).length));
}
