import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { withParams } from "@/lib/insight/estate/links";

interface PagerProps {
  path: string;
  /** The page's own query, which the links keep. */
  params: URLSearchParams;
  next: string | null;
  nextLabel?: string;
}

export function Pager({ path, params, next, nextLabel = "Next page" }: PagerProps): ReactNode {
  if (!next && !params.has("cursor")) return null;
  const at = (cursor: string | null): string => withParams(path, { ...Object.fromEntries(params), cursor });
  return (
    <nav aria-label="Pages" className="mt-3 flex justify-end gap-2">
      {params.has("cursor") && (
        <ButtonLink href={at(null)} variant="ghost">
          Back to the start
        </ButtonLink>
      )}
      {next && <ButtonLink href={at(next)}>{nextLabel}</ButtonLink>}
    </nav>
  );
}
