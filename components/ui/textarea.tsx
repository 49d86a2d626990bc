import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { controlClass } from "./input";

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={3} className={clsx(controlClass, "block w-full px-2.5 py-1.5", className)} {...rest} />;
}
