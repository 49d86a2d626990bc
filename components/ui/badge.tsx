import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

export const toneClasses = {
  neutral: "bg-muted text-fg-muted",
  accent: "bg-accent-soft text-accent",
  info: "bg-info-soft text-info",
  success: "bg-success-soft text-success",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
  add: "bg-add-soft text-add",
  remove: "bg-remove-soft text-remove",
  change: "bg-change-soft text-change",
  replace: "bg-replace-soft text-replace",
  move: "bg-move-soft text-move",
};

export type Tone = keyof typeof toneClasses;

export function Badge({ tone = "neutral", className, ...rest }: ComponentProps<"span"> & { tone?: Tone }): ReactNode {
  return (
    <span
      className={clsx(
        "inset-ring inset-ring-current/15 inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-md px-1.5 font-medium font-sans text-xs [&_svg]:size-3",
        toneClasses[tone],
        className,
      )}
      {...rest}
    />
  );
}
