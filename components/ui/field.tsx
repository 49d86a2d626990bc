import { clsx } from "clsx";
import type { ReactNode } from "react";
import { withCode } from "./with-code";

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  /** One control. The label wraps it, so it needs no id. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="flex flex-col gap-1.5">
        <span className="font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="text-fg-subtle text-xs">{withCode(hint)}</p>}
      {error && (
        <p role="alert" className="text-danger text-xs">
          {withCode(error)}
        </p>
      )}
    </div>
  );
}
