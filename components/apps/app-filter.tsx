"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { Input } from "@/components/ui/input";
import { useShortcuts } from "@/components/ui/use-shortcuts";

const TYPING_PAUSE_MS = 150;

export function AppFilter({ applied }: { applied: string }): ReactNode {
  const router = useRouter();
  const box = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  /** What this box has asked for and the page has not yet shown. Its echo must not undo what was typed since. */
  const asked = useRef([applied]);
  useEffect(() => {
    const echo = asked.current.indexOf(applied);
    asked.current = echo < 0 ? [] : asked.current.slice(echo + 1);
    if (echo >= 0 || !box.current) return;
    clearTimeout(timer.current);
    box.current.value = applied;
  }, [applied]);
  useShortcuts([{ key: "/", description: "Filter apps", run: () => box.current?.focus() }]);

  function filterBy(text: string): void {
    if (window.location.pathname !== "/") return;
    const query = new URLSearchParams(window.location.search);
    if (text.trim() !== (query.get("q")?.trim() ?? "") || asked.current.length > 0) asked.current.push(text.trim());
    query.delete("page");
    if (text) query.set("q", text);
    else query.delete("q");
    router.replace(query.size > 0 ? `/?${query}` : "/", { scroll: false });
  }

  return (
    <Input
      ref={box}
      type="search"
      aria-label="Filter apps"
      placeholder="Filter by name or workspace"
      className="w-64 max-w-full"
      defaultValue={applied}
      onChange={({ target }) => {
        clearTimeout(timer.current);
        timer.current = setTimeout(() => filterBy(target.value), TYPING_PAUSE_MS);
      }}
    />
  );
}
