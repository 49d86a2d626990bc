import type { ReactNode } from "react";
import { withCode } from "@/components/ui/with-code";

/** A source's words on an archived version, with its commands set apart. `folded` suits a row of a list. */
export function ArchivedRemedy({ problem, folded }: { problem: string | null; folded?: boolean }): ReactNode {
  const words = withCode(problem);
  if (!folded) return <p className="wrap-anywhere [&_code]:select-all">{words}</p>;
  return (
    <details className="text-fg-muted text-xs">
      <summary className="w-fit cursor-pointer hover:text-fg">How to restore it</summary>
      <p className="wrap-anywhere mt-1 [&_code]:select-all">{words}</p>
    </details>
  );
}
