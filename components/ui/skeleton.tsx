import { clsx } from "clsx";
import type { ReactNode } from "react";

export function Skeleton({ className = "h-4 w-full" }: { className?: string }): ReactNode {
  return <div aria-hidden className={clsx("animate-pulse rounded bg-muted", className)} />;
}
