import type { ReactNode } from "react";
import { DiffView } from "@/components/diff/diff-view";
import { AppLink } from "@/components/estate/app-link";
import type { DiffOpening } from "@/lib/core/diff-view/model";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed, plural } from "@/lib/core/text/words";
import type { Comparison } from "@/lib/insight/environments/service";
import { withParams } from "@/lib/insight/estate/links";
import { versionLabel } from "@/lib/state/apps/version-words";

function SideKey({ side, symbol, only }: { side: Comparison["a"]; symbol: "-" | "+"; only: number }): ReactNode {
  return (
    <p className={`flex-1 basis-56 rounded-md px-3 py-2 ${symbol === "-" ? "bg-remove-soft" : "bg-add-soft"}`}>
      <span className={`mr-2 font-bold font-mono ${symbol === "-" ? "text-remove" : "text-add"}`}>{symbol}</span>
      <AppLink app={side.app} />{" "}
      <span className="text-fg-muted">
        at {versionLabel(side.version)} · {plural(only, "resource")} only here
      </span>
    </p>
  );
}

export function ComparisonView({ comparison, opening }: { comparison: Comparison; opening: DiffOpening }): ReactNode {
  const { a, b, diff } = comparison;
  const { onlyInA, onlyInB, different, alike, foldedValues } = diff.summary;
  const words = diff.words.flat();
  const source = withParams("/api/v1/estate/compare/view", {
    a: a.app.id,
    b: b.app.id,
    from: a.version.id,
    to: b.version.id,
  });
  return (
    <>
      <div className="mb-4 space-y-2">
        <div className="flex flex-wrap gap-2">
          <SideKey side={a} symbol="-" only={onlyInA} />
          <SideKey side={b} symbol="+" only={onlyInB} />
        </div>
        <p className="wrap-anywhere text-fg-muted">
          <strong className="text-fg">
            {different + alike === 0
              ? "No resource is in both."
              : `Of ${plural(different + alike, "resource")} in both, ${different.toLocaleString("en")} ${different === 1 ? "differs" : "differ"}.`}
          </strong>{" "}
          {foldedValues > 0 &&
            `Folded away: ${plural(foldedValues, "value")} that differ only in ids, ARNs, secrets${words.length > 0 ? ` or the words ${listed(words)}` : " and the like"}.`}
        </p>
      </div>
      <DiffView
        key={`${a.app.scrubsDone} ${b.app.scrubsDone}`}
        opening={opening}
        source={source}
        environments={[appLabel(a.app), appLabel(b.app)]}
      />
    </>
  );
}
