import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { isServiceError } from "@/lib/platform/process/errors";
import { orRefusalPage } from "@/lib/server/routes/page";
import { UNKNOWN_FILTER } from "@/lib/state/apps/named";

/** A filter that cannot be read is said to be so: ignoring it would show an answer to another question. */
export function orBadQuery(path: string, rendering: Promise<ReactNode>): Promise<ReactNode> {
  const explained = rendering.catch((error: unknown) => {
    if (!isServiceError(error) || (error.kind !== "invalid" && error.code !== UNKNOWN_FILTER)) throw error;
    return (
      <Callout
        tone="danger"
        title="These filters cannot be used"
        actions={<ButtonLink href={path}>Clear filters</ButtonLink>}
      >
        {error.message}
      </Callout>
    );
  });
  return orRefusalPage(explained);
}
