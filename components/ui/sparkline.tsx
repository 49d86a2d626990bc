import type { ReactNode } from "react";

const HEIGHT = 20;

interface SparklineProps {
  /** One bar each, oldest first. */
  values: readonly number[];
  label: string;
  className?: string;
}

export function Sparkline({ values, label, className = "h-5 w-24" }: SparklineProps): ReactNode {
  const peak = Math.max(1, ...values);
  const bars = (active: boolean): string =>
    values
      .map((value, position) => {
        const height = value > 0 ? 3 + ((HEIGHT - 3) * value) / peak : 1.5;
        return value > 0 === active ? `M${position * 4} ${HEIGHT}h3v-${height.toFixed(1)}h-3z` : "";
      })
      .join("");
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={`0 0 ${values.length * 4} ${HEIGHT}`}
      preserveAspectRatio="none"
      className={className}
    >
      <path d={bars(false)} className="fill-line-strong" />
      <path d={bars(true)} className="fill-accent/80" />
    </svg>
  );
}
