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
  const bars = values.map((value, position) => {
    const height = 3 + ((HEIGHT - 3) * value) / peak;
    return value > 0 ? `M${position * 4} ${HEIGHT}h3v-${height.toFixed(1)}h-3z` : "";
  });
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={`0 0 ${values.length * 4} ${HEIGHT}`}
      preserveAspectRatio="none"
      className={className}
    >
      <path
        d={`M0 ${HEIGHT}h${values.length * 4}`}
        strokeWidth={3}
        strokeDasharray="3 1"
        className="stroke-line-strong"
      />
      <path d={bars.join("")} className="fill-accent" />
    </svg>
  );
}
