import type { ReactNode } from "react";

/** Seen only while it has the focus. */
export function SkipLink({ href, children }: { href: string; children: string }): ReactNode {
  return (
    <a
      href={href}
      className="fixed top-1 left-1 z-50 rounded-md border bg-surface px-3 py-2 not-focus:sr-only print:hidden"
    >
      {children}
    </a>
  );
}
