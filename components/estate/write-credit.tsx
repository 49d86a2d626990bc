import type { ReactNode } from "react";
import { VersionReview } from "@/components/applies/version-review";
import { Badge } from "@/components/ui/badge";
import { listed } from "@/lib/core/text/words";
import type { Write } from "@/lib/insight/estate/writes";

/** Who wrote a version, the plan behind it, and who approved that. */
export function WriteCredit({ write: { writer, review } }: { write: Write }): ReactNode {
  return (
    <>
      {writer?.who && (
        <span
          className="wrap-anywhere text-fg-muted"
          title={writer.verified ? undefined : "Named by Terraform’s lock, and not verified"}
        >
          by {writer.who}
        </span>
      )}
      {writer?.verified && writer.operation === "restore" ? (
        <Badge tone="info" title="Only some resources were restored, in Statehouse.">
          Restore
        </Badge>
      ) : (
        <VersionReview review={review} />
      )}
      {review && review.approvers.length > 0 && (
        <span className="wrap-anywhere text-fg-muted">approved by {listed(review.approvers, 3)}</span>
      )}
    </>
  );
}
