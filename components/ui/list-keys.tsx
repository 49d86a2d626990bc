"use client";

import { useShortcuts } from "./use-shortcuts";

function move(step: 1 | -1): void {
  const links = [...document.querySelectorAll<HTMLElement>("a[data-row]")];
  const at = links.findIndex((link) => link.closest("li, tr")?.contains(document.activeElement));
  links[at < 0 ? 0 : at + step]?.focus();
}

/** `j` and `k` go through the page's links that have `data-row`, and Enter opens one. */
export function ListKeys(): null {
  useShortcuts([
    { key: "j", description: "Next in the list", run: () => move(1) },
    { key: "k", description: "Previous in the list", run: () => move(-1) },
  ]);
  return null;
}
