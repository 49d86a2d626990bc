import type { ReactNode } from "react";

interface EmptyStateProps {
  /** An element, such as `<Inbox />`. */
  icon?: ReactNode;
  title: ReactNode;
  action?: ReactNode;
  /** Why there is nothing, and what to do next. */
  children?: ReactNode;
}

export function EmptyState({ icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-col items-center gap-1.5 px-6 py-12 text-center">
      {icon && (
        <span
          aria-hidden
          className="mb-2 grid size-10 place-items-center rounded-full bg-muted text-fg-muted [&_svg]:size-5"
        >
          {icon}
        </span>
      )}
      <p className="wrap-anywhere font-semibold">{title}</p>
      {children && <div className="wrap-anywhere w-full max-w-md text-fg-muted">{children}</div>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}
