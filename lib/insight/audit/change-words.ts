import { outcomeLabels, type ReviewOutcome } from "@/lib/review/attribution/outcomes";
import { partLabel } from "@/lib/writes/rollback/model";
import type { Change } from "./change";

/** Restoring some resources has a whole rollback's outcome, though it leaves the rest of the state alone. */
export function restoredInWords({ rollback }: Pick<Change, "rollback">): string | null {
  const part = partLabel({ restoredCount: rollback?.restored ?? null });
  return part && `Restored ${part}`;
}

/** For a count of changes, where the two are counted together. */
export const countLabels: Record<ReviewOutcome, string> = { ...outcomeLabels, rollback: "Rollback or restore" };
