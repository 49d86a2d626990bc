import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";

interface PageHeaderProps {
  breadcrumbs?: { label: string; href?: string }[];
  title: ReactNode;
  /** Beside the title, such as a status. */
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ breadcrumbs, title, badges, description, actions }: PageHeaderProps): ReactNode {
  return (
    <div className="mb-5 space-y-1.5">
      {breadcrumbs && (
        <nav aria-label="Breadcrumbs">
          <ol className="flex flex-wrap items-center gap-1 text-[13px] text-fg-subtle">
            {breadcrumbs.map(({ label, href }) => (
              <li key={`${href} ${label}`} className="group wrap-anywhere flex min-w-0 items-center gap-1">
                <ChevronRight aria-hidden className="size-3.5 shrink-0 group-first:hidden" />
                {href ? (
                  <Link href={href} className="hover:text-fg hover:underline">
                    {label}
                  </Link>
                ) : (
                  label
                )}
              </li>
            ))}
          </ol>
        </nav>
      )}
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-3">
        <div className="min-w-0 flex-1 basis-64 space-y-1">
          <div className="flex min-h-8 flex-wrap items-center gap-x-2.5 gap-y-1">
            <h1 className="wrap-anywhere min-w-0 font-semibold text-xl tracking-tight">{title}</h1>
            {badges}
          </div>
          {description && <div className="wrap-anywhere text-fg-muted">{description}</div>}
        </div>
        {actions && <div className="flex max-w-full flex-wrap items-center gap-2 print:hidden">{actions}</div>}
      </div>
    </div>
  );
}
