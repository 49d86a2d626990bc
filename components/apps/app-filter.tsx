"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useRef } from "react";
import { Input } from "@/components/ui/input";
import { useShortcuts } from "@/components/ui/use-shortcuts";

const TYPING_PAUSE_MS = 150;

export function AppFilter({ initial }: { initial: string }): ReactNode {
  const router = useRouter();
  const box = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useShortcuts([{ key: "/", description: "Filter apps", run: () => box.current?.focus() }]);

  function filterBy(text: string): void {
    if (window.location.pathname !== "/") return;
    const query = new URLSearchParams(window.location.search);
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
      className="w-64"
      defaultValue={initial}
      onChange={({ target }) => {
        clearTimeout(timer.current);
        timer.current = setTimeout(() => filterBy(target.value), TYPING_PAUSE_MS);
      }}
    />
  );
}
