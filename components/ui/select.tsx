import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { controlClass } from "./input";

/** A native select. `className` sizes its box. */
export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={clsx("relative inline-flex min-w-0 max-w-full", className)}>
      <select className={clsx(controlClass, "h-8 w-full appearance-none truncate pr-7 pl-2.5")} {...rest} />
      <ChevronDown aria-hidden className="pointer-events-none absolute top-2 right-2 size-4 text-fg-subtle" />
    </span>
  );
}
