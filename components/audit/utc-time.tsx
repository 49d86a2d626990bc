import type { ReactNode } from "react";
import { inUtc } from "@/lib/insight/audit/period";

/** Evidence reads the same for everyone, and as its filters and files do, so it is never in the reader's own zone. */
export function UtcTime({ value, className }: { value: string | Date; className?: string }): ReactNode {
  const date = new Date(value);
  if (Number.isNaN(date.getTime())) return <span className={className}>at an unknown time</span>;
  return (
    <time dateTime={date.toISOString()} className={className ?? "whitespace-nowrap tabular-nums"}>
      {inUtc(date)}
    </time>
  );
}
