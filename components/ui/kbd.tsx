import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

export function Kbd({ className, ...rest }: ComponentProps<"kbd">): ReactNode {
  const look =
    "inline-grid h-5 min-w-5 place-items-center rounded border bg-subtle px-1 font-sans text-[11px] text-fg-muted";
  return <kbd className={clsx(look, className)} {...rest} />;
}
