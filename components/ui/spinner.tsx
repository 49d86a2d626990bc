import { clsx } from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

/** Decorative unless it has a `label`. */
export function Spinner({ label, className }: { label?: string; className?: string }): ReactNode {
  const icon = <LoaderCircle aria-hidden className={clsx("size-4 shrink-0 animate-spin", className)} />;
  if (!label) return icon;
  return (
    <span role="status" className="inline-flex items-center gap-2 text-fg-muted">
      {icon}
      {label}
    </span>
  );
}
