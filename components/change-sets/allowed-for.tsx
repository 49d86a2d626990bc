"use client";

import type { ReactNode } from "react";
import { revealInvisible } from "@/lib/core/diff-view/text";
import { listed, plural } from "@/lib/core/text/words";
import type { FoldedChange, Variation } from "@/lib/insight/change-sets/model";
import { useSet } from "./set-context";

function Values({ variation: { label, values, total } }: { variation: Variation }): ReactNode {
  const { named } = useSet();
  return (
    <div>
      <p className="font-mono font-semibold text-fg">{revealInvisible(label)}</p>
      <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-4 gap-y-0.5">
        {values.map(({ planId, text }, position) => (
          <div key={position} className="contents">
            <dt>{named([planId])}</dt>
            <dd className="font-mono text-fg">{revealInvisible(text)}</dd>
          </div>
        ))}
      </dl>
      {total > values.length && (
        <p>and {plural(total - values.length, "more", "more")}. Choose an app to see its own.</p>
      )}
    </div>
  );
}

/** How the apps that make one change still differ. */
export function AllowedFor({ change }: { change: FoldedChange }): ReactNode {
  const { variations, otherVariations, hasSecrets } = change;
  const labels = [...variations.map(({ label }) => label), ...otherVariations];
  return (
    <>
      {labels.length > 0 && (
        <details className="wrap-anywhere text-fg-muted text-xs">
          <summary className="w-fit py-1">
            Only names, ids or computed values differ between the apps: {listed(labels, 4)}
          </summary>
          <div className="mt-1 space-y-2 rounded-md border bg-surface px-3 py-2">
            {variations.map((variation, position) => (
              <Values key={position} variation={variation} />
            ))}
            {otherVariations.length > 0 && <p>Also in {listed(otherVariations, 20)}. Choose an app to see its own.</p>}
          </div>
        </details>
      )}
      {hasSecrets && (
        <p className="text-fg-muted text-xs">Masked values are not compared, and may differ between the apps.</p>
      )}
    </>
  );
}
