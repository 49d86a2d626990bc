import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

/** Phones zoom in on a control whose text is under 16 px. */
export const controlClass =
  "min-w-0 rounded-md border border-line-strong bg-surface text-base text-fg shadow-xs focus-visible:-outline-offset-1 disabled:cursor-not-allowed disabled:bg-subtle aria-invalid:border-danger sm:text-sm";

/** Full width, unless `className` sets a width. */
export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  const hasWidth = /(^|\s)w-/.test(className ?? "");
  return <input className={clsx(controlClass, "h-8 px-2.5", !hasWidth && "w-full", className)} {...rest} />;
}
