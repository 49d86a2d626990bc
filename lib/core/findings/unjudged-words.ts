import { plural } from "@/lib/core/text/words";
import type { AssessedDiff } from "./model";

/**
 * What is said beside the findings, or in their place. `unjudged` is missing for a revision from an earlier release,
 * which kept no count. Empty if there is nothing to add to the findings.
 */
export function unjudgedInWords(findings: number, unjudged: number | null | undefined): string {
  if (unjudged === null || unjudged === undefined)
    return findings > 0
      ? ""
      : "An earlier release raised no finding, and did not count the changes that it could not assess.";
  const gap = `${plural(unjudged, "change")} not assessed for risk.`;
  if (findings > 0) return unjudged > 0 ? gap : "";
  return unjudged > 0 ? `No findings. ${gap}` : "No findings. Every change was assessed for risk.";
}

/** Unknown if it is unknown for any part. */
export function totalUnjudged(parts: readonly (number | null | undefined)[]): number | null {
  return parts.reduce<number | null>((sum, part) => (sum === null || typeof part !== "number" ? null : sum + part), 0);
}

/** Empty for a plan that changes nothing, and for a comparison, which holds only some findings. */
export function coverageInWords(diff: AssessedDiff): string {
  const isWhole = diff.changes.length > 0 && !("variableChanges" in diff);
  return isWhole ? unjudgedInWords(diff.findings.length, diff.unjudged) : "";
}
