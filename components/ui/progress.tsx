import { clsx } from "clsx";
import type { ReactNode } from "react";

interface ProgressProps {
  /** For screen readers. */
  label: string;
  /** Leave it out while the amount of work is not known. */
  value?: number;
  max?: number;
  className?: string;
}

export function Progress({ label, value, max = 100, className }: ProgressProps): ReactNode {
  const share = value === undefined ? 1 : Math.min(1, value / (max || 1));
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={value}
      aria-valuemin={0}
      aria-valuemax={max}
      className={clsx("h-1.5 overflow-hidden rounded-full bg-muted", className)}
    >
      <div
        className={clsx(
          "h-full rounded-full bg-accent-solid transition-[width]",
          value === undefined && "animate-pulse",
        )}
        style={{ width: `${share * 100}%` }}
      />
    </div>
  );
}
