"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Skeleton } from "@/components/ui/skeleton";
import { ValueTree } from "@/components/values/value-tree";
import type { Shown } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import type { ExplainedReview } from "@/lib/review/attribution/explain";
import type { Difference, ExplainedDifference } from "@/lib/review/attribution/outcomes";

const kinds: Record<Difference["kind"], { tone: Tone; label: string }> = {
  unplanned: { tone: "danger", label: "Not in the plan" },
  "other-value": { tone: "warning", label: "Other value" },
  "filled-in": { tone: "info", label: "Unset in the plan" },
  rewritten: { tone: "info", label: "Set by the provider" },
  "not-applied": { tone: "neutral", label: "Not applied" },
};

function Side({ label, value }: { label: string; value: Shown | undefined }): ReactNode {
  return (
    <div className="flex min-w-0 gap-2">
      <span className="w-14 shrink-0 text-fg-subtle text-xs leading-5">{label}</span>
      {value === undefined ? (
        <span className="text-fg-subtle text-xs italic leading-5">absent</span>
      ) : (
        <ValueTree value={value} compact braces />
      )}
    </div>
  );
}

function Entry({ difference: { address, kind, sentence, rows } }: { difference: ExplainedDifference }): ReactNode {
  return (
    <li className="overflow-clip rounded-lg border">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 bg-subtle px-3 py-2">
        <code className="wrap-anywhere min-w-0 font-medium text-xs">{address}</code>
        <Badge tone={kinds[kind].tone}>{kinds[kind].label}</Badge>
        <span className="text-fg-muted text-xs">{sentence}</span>
      </div>
      {rows.map(({ label, before, after }, position) => (
        <div key={position} className="grid gap-x-4 gap-y-1 border-t px-3 py-2 sm:grid-cols-3">
          <code className="wrap-anywhere min-w-0 text-xs leading-5">{label || "value"}</code>
          <Side label="Expected" value={before} />
          <Side label="Stored" value={after} />
        </div>
      ))}
    </li>
  );
}

function Differences({ versionId }: { versionId: string }): ReactNode {
  const { data: review, error } = useQuery<ExplainedReview>({ queryKey: [`/applies/versions/${versionId}`] });
  if (error) return <Callout tone="danger">{error.message}</Callout>;
  if (!review) return <Skeleton className="h-20" />;
  const more = review.differenceCount - review.differences.length;
  return (
    <>
      <ul className="space-y-3">
        {review.differences.map((difference) => (
          <Entry key={difference.address} difference={difference} />
        ))}
      </ul>
      {more > 0 && <p className="mt-3 text-fg-muted">And {more} more. The version's own diff has every change.</p>}
    </>
  );
}

export function DifferenceDialog({ versionId, count }: { versionId: string; count: number }): ReactNode {
  return (
    <Dialog
      wide
      title="How this state differs from its plan"
      description="Values known only after apply, and empty values that a provider rewrites, are left out."
      trigger={
        <button type="button" className="relative min-h-6 text-fg-muted text-xs underline hover:text-fg">
          {count > 0 ? plural(count, "difference") : "See what the provider set"}
        </button>
      }
    >
      <Differences versionId={versionId} />
    </Dialog>
  );
}
