import { clsx } from "clsx";
import { CircleCheck, Info, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { withCode } from "./with-code";

const tones = {
  info: { Icon: Info, box: "border-info/25 bg-info-soft", icon: "text-info" },
  success: { Icon: CircleCheck, box: "border-success/25 bg-success-soft", icon: "text-success" },
  warning: { Icon: TriangleAlert, box: "border-warning/30 bg-warning-soft", icon: "text-warning" },
  danger: { Icon: OctagonAlert, box: "border-danger/30 bg-danger-soft", icon: "text-danger" },
};

interface CalloutProps {
  tone?: keyof typeof tones;
  title?: ReactNode;
  actions?: ReactNode;
  /** It is part of the page and not news, so it is not announced. */
  standing?: boolean;
  className?: string;
  children?: ReactNode;
}

/** A `danger` callout is announced to screen readers when it appears. */
export function Callout({ tone = "info", title, actions, standing, className, children }: CalloutProps): ReactNode {
  const { Icon, box, icon } = tones[tone];
  return (
    <div
      role={tone === "danger" && !standing ? "alert" : undefined}
      className={clsx(
        "flex flex-wrap items-start gap-2.5 rounded-lg border px-3 py-2.5 font-sans text-sm",
        box,
        className,
      )}
    >
      <Icon aria-hidden className={clsx("mt-0.5 size-4 shrink-0", icon)} />
      <div className="wrap-anywhere min-w-0 flex-1 basis-60 space-y-1">
        {title && <p className="font-semibold">{title}</p>}
        {children && <div>{withCode(children)}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}
