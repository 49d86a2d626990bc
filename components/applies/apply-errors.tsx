"use client";

import { CircleX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FoldButton } from "@/components/diff/fold-button";
import { plural } from "@/lib/core/text/words";
import type { ApplyDetail } from "@/lib/review/gate/report-json";
import { ChangeLink } from "./change-link";

const SHOWN_AT_FIRST = 3;

function ErrorItem({ error }: { error: ApplyDetail["errors"][number] }): ReactNode {
  const { summary, detail, key, address, file, line } = error;
  return (
    <li className="flex gap-2 px-4 py-2.5">
      <CircleX aria-hidden className="mt-0.5 size-4 shrink-0 text-danger" />
      <div className="wrap-anywhere min-w-0 flex-1 space-y-1">
        <p className="whitespace-pre-wrap font-medium">{summary}</p>
        <p className="flex flex-wrap gap-x-3 font-mono text-fg-muted text-xs empty:hidden">
          {key ? <ChangeLink changeKey={key} /> : address && <span>{address}</span>}
          {file && <span>{line ? `${file}:${line}` : file}</span>}
        </p>
        {detail && (
          <pre className="whitespace-pre-wrap rounded-md bg-subtle px-2.5 py-2 font-mono text-xs">{detail}</pre>
        )}
      </div>
    </li>
  );
}

export function ApplyErrors({ errors, errorCount }: Pick<ApplyDetail, "errors" | "errorCount">): ReactNode {
  const [open, setOpen] = useState(false);
  if (errors.length === 0) return null;
  const unsent = errorCount - errors.length;
  return (
    <div className="border-b last:border-b-0">
      <ol aria-label="Errors" className="divide-y border-b last:border-b-0">
        {errors.slice(0, open ? undefined : SHOWN_AT_FIRST).map((error, position) => (
          <ErrorItem key={position} error={error} />
        ))}
      </ol>
      {errors.length > SHOWN_AT_FIRST && (
        <FoldButton open={open} onClick={() => setOpen(!open)} className="min-h-8">
          {plural(errors.length - SHOWN_AT_FIRST, "more error")}
        </FoldButton>
      )}
      {unsent > 0 && (
        <p className="px-4 py-2 text-fg-muted text-xs">The job’s log has {plural(unsent, "more error")}.</p>
      )}
    </div>
  );
}
