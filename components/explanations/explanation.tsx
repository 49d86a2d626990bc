import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { UtcTime } from "@/components/audit/utc-time";
import { WebLink } from "@/components/audit/web-link";
import { revealInvisible } from "@/lib/core/diff-view/text";
import type { Explainable } from "@/lib/review/explanations/list";
import { ExplanationActions } from "./explanation-actions";

/** Why an unreviewed change was made, who accepted that, and the buttons for both. */
export function ExplanationOf({ change, of }: { change: Explainable | undefined; of: string }): ReactNode {
  if (!change) return null;
  const { explanation } = change;
  return (
    <div className="wrap-anywhere mt-1 space-y-1 text-xs">
      {explanation ? (
        <div className="space-y-0.5 border-l-2 pl-2">
          <p className="whitespace-pre-line">{explanation.reason.split("\n").map(revealInvisible).join("\n")}</p>
          <p className="text-fg-muted">
            {explanation.ticket ? <WebLink text={explanation.ticket} /> : "No ticket"} · explained by {explanation.by},{" "}
            <UtcTime value={explanation.at} />
          </p>
          {explanation.signedOff ? (
            <p className="text-fg-muted">
              <Check aria-hidden className="inline size-3 text-success" /> Signed off by {explanation.signedOff.by},{" "}
              <UtcTime value={explanation.signedOff.at} />
            </p>
          ) : (
            <p className="text-fg-muted">Not signed off</p>
          )}
        </div>
      ) : (
        <p className="text-fg-muted">Not explained</p>
      )}
      <ExplanationActions change={change} of={of} />
    </div>
  );
}
