import { objectKey, type PlanComparison } from "@/lib/core/diff/model";
import type { AssessedDiff, Finding } from "@/lib/core/findings/model";
import { anchorIn, place } from "./anchors";

/** A position in a list means another row in the comparison, so each finding is placed afresh. */
export function findingsOn(comparison: PlanComparison, later: AssessedDiff): Finding[] {
  const differing = new Map(comparison.changes.map((change) => [change.key, change]));
  const planned = new Map(later.changes.map((change) => [change.key, change]));
  return later.findings.flatMap((finding) => {
    const key = objectKey(finding);
    const [compared, own] = [differing.get(key), planned.get(key)];
    if (!compared || !own) return [];
    const anchor = anchorIn({ changes: [own] }, key, finding.path);
    return [{ ...finding, path: place({ changes: [compared] }, anchor).path }];
  });
}
