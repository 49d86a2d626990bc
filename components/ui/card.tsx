import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";

/** Has no padding, so that tables and lists can fill it. Use `CardBody` for prose and forms. */
export function Card({ className, ...rest }: ComponentProps<"div">): ReactNode {
  return <div className={clsx("min-w-0 overflow-clip rounded-lg border bg-surface shadow-xs", className)} {...rest} />;
}

interface CardHeaderProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

export function CardHeader({ title, description, actions }: CardHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-2 border-b px-4 py-2.5">
      <div className="min-w-0 flex-1 basis-40">
        <h2 className="wrap-anywhere font-semibold">{title}</h2>
        {description && <p className="mt-0.5 text-fg-subtle text-xs">{description}</p>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

export function CardBody({ className, ...rest }: ComponentProps<"div">): ReactNode {
  return <div className={clsx("p-4", className)} {...rest} />;
}
