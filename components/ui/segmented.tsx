"use client";

import { clsx } from "clsx";
import type { ReactNode } from "react";

interface SegmentedProps<T extends string> {
  label: string;
  value: T;
  options: readonly { value: T; label: ReactNode }[];
  onChange: (value: T) => void;
  className?: string;
}

export function Segmented<T extends string>({
  label,
  value,
  options,
  onChange,
  className,
}: SegmentedProps<T>): ReactNode {
  return (
    <fieldset aria-label={label} className={clsx("inline-flex h-8 shrink-0 rounded-md bg-muted p-0.5", className)}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className="inline-flex items-center gap-1.5 whitespace-nowrap rounded-[5px] px-2.5 font-medium text-fg-muted text-xs hover:text-fg aria-pressed:bg-surface aria-pressed:text-fg aria-pressed:shadow-xs aria-pressed:ring aria-pressed:ring-line-strong [&_svg]:size-3.5"
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
