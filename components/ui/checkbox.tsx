import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

type CheckboxProps = Omit<ComponentProps<"input">, "type" | "children"> & { label?: ReactNode };

/** Without a `label` it needs an `aria-label`. */
export function Checkbox({ label, className, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className={clsx("inline-flex min-h-6 cursor-pointer select-none items-center gap-2", className)}>
      <input type="checkbox" className="size-4 shrink-0 cursor-pointer accent-accent-solid" {...rest} />
      {label}
    </label>
  );
}
