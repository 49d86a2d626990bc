import { GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import { withParams } from "@/lib/insight/estate/links";
import type { AppRef } from "@/lib/state/apps/app-ref";

const PAIRS_SHOWN = 8;

export function LikelyPairs({ pairs }: { pairs: [AppRef, AppRef][] }): ReactNode {
  const links = pairs.slice(0, PAIRS_SHOWN).map(([a, b]) => (
    <ButtonLink key={a.id + b.id} href={withParams("/estate/compare", { a: a.id, b: b.id })} className="max-w-full">
      <span className="truncate">
        {appLabel(a)} against {appLabel(b)}
      </span>
    </ButtonLink>
  ));
  return (
    <Card>
      <EmptyState icon={<GitCompareArrows />} title="Choose two apps or workspaces" action={links.length > 0 && links}>
        Resources are lined up across module prefixes. Ids, ARNs and environment names are folded away.
      </EmptyState>
    </Card>
  );
}
