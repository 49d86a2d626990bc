/** Loads what the matcher needs: the instances that differ between two versions, and those that the plan names. */

import { and, eq } from "drizzle-orm";
import { among, storable } from "@/lib/platform/db/columns";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { loadPackedPlan } from "@/lib/review/plans/store";
import { loadSides } from "@/lib/state/apps/sides";
import { instances, type Version } from "@/lib/state/apps/tables";
import { loadBodies, loadContents } from "@/lib/state/apps/version-store";
import type { ReviewOutcome } from "./outcomes";
import type { MatchSummary, StoredMatchInput } from "./tasks";
import { attributionTasks } from "./tasks";

export interface Comparison {
  /** Null for a plan that does nothing. */
  plan: { planId: string; revision: number } | null;
  /** Undefined where there was no state. */
  base: Version | undefined;
  result: Version;
  run: StoredMatchInput["run"];
}

export function isComparable({ base, result }: Pick<Comparison, "base" | "result">): boolean {
  return result.status === "indexed" && (!base || ["indexed", "deleted", "empty"].includes(base.status));
}

async function sharedBodies({ db }: Runtime, { base, result }: Comparison, addresses: string[]): Promise<string[]> {
  if (!base) return [];
  const contents = await loadContents(db, [base.id, result.id]);
  const [before, after] = [base, result].map(({ id }) => new Set(contents.get(id)?.ids));
  const named = await db
    .select({ id: instances.id })
    .from(instances)
    .where(and(eq(instances.appId, result.appId), among(instances.address, addresses.map(storable))));
  const shared = named.map(({ id }) => id).filter((id) => before?.has(id) && after?.has(id));
  return [...(await loadBodies(db, result.appId, shared)).values()];
}

export async function loadComparison(runtime: Runtime, comparison: Comparison): Promise<StoredMatchInput> {
  const { db, workers } = runtime;
  const { plan, base, result, run } = comparison;
  const [sides] = await loadSides(db, result.appId, [{ before: base, after: result }]);
  if (!sides) throw new Error("A pair of versions has two sides.");
  const packed = plan && (await loadPackedPlan(db, plan.planId, plan.revision));
  const shared = packed
    ? await sharedBodies(runtime, comparison, await workers.run(attributionTasks.plannedAddresses, packed))
    : [];
  return {
    plan: packed,
    run,
    base: { ...sides.before, bodies: sides.before.bodies.concat(shared) },
    result: { ...sides.after, bodies: sides.after.bodies.concat(shared) },
  };
}

export async function compare(runtime: Runtime, comparison: Comparison): Promise<MatchSummary> {
  return runtime.workers.background(attributionTasks.matchStored, await loadComparison(runtime, comparison));
}

export function differenceCount({ counts }: MatchSummary): number {
  return counts.unplanned + counts["other-value"] + counts["not-applied"];
}

/** Once an apply has succeeded, nothing of the plan may be missing. */
export function outcomeOf(summary: MatchSummary, run: Comparison["run"]): ReviewOutcome {
  const count = differenceCount(summary);
  if (count === 0) return "as-approved";
  return count === summary.counts["not-applied"] && run !== "succeeded" ? "partly" : "differs";
}
