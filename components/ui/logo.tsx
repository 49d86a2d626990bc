import type { ReactNode } from "react";

export function Logo({ markOnly = false }: { markOnly?: boolean }): ReactNode {
  return (
    <span className="inline-flex items-center gap-2 font-semibold text-[15px] text-fg tracking-tight">
      <svg viewBox="0 0 32 32" className="size-6 shrink-0" aria-hidden="true">
        <rect width="32" height="32" rx="8" className="fill-accent-solid" />
        <path
          d="M8 13.5 16 7.5l8 6M10.5 16.5v4M16 16.5v4M21.5 16.5v4M8 24.5h16"
          className="fill-none stroke-on-solid"
          strokeWidth="2.4"
          strokeLinecap="round"
          strokeLinejoin="round"
        />
      </svg>
      <span className={markOnly ? "sr-only" : undefined}>Statehouse</span>
    </span>
  );
}
