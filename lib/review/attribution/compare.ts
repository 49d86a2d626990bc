/** Loads what the matcher needs: the instances that differ between two versions, and those that the plan names. */

import { sql } from "drizzle-orm";
import { among, storable } from "@/lib/platform/db/columns";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { loadPackedPlan } from "@/lib/review/plans/store";
import { loadSides } from "@/lib/state/apps/sides";
import type { Version } from "@/lib/state/apps/tables";
import { loadBodies, loadContents } from "@/lib/state/apps/version-store";
import { downloadVersion } from "@/lib/state/sync/download";
import { withinMemory } from "@/lib/state/sync/memory-budget";
import { findApp } from "@/lib/state/sync/record-history";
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
  const shared = [...(before ?? [])].filter((id) => after?.has(id));
  // By key, since the app's other instances grow with its history.
  const named = await db.execute<{ id: string }>(sql`
    select id from unnest(${sql.param(shared)}::text[]) as given (id)
    where ${among(sql`(select address from instances where app_id = ${result.appId} and id = given.id)`, addresses.map(storable))}`);
  return [
    ...(
      await loadBodies(
        db,
        result.appId,
        named.rows.map(({ id }) => id),
      )
    ).values(),
  ];
}

async function loadComparison(runtime: Runtime, comparison: Comparison): Promise<StoredMatchInput> {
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

/** Undefined if the bucket no longer gives the file. A passing fault is thrown, so that the version is tried again. */
async function readSkeletons(
  runtime: Runtime,
  version: Version,
  addresses: string[],
): Promise<StoredMatchInput["skeletons"]> {
  const app = await findApp(runtime.db, version.appId);
  if (!app) return undefined;
  const source = sourceOf(runtime, app);
  return withinMemory(runtime, version.size, async () => {
    const object = await downloadVersion(source, app, version).catch((error: unknown) => {
      if (isStorageError(error, "forbidden") || isStorageError(error, "archived")) return null;
      throw error;
    });
    if (!object) return undefined;
    const input = { bytes: object.bytes, passphrase: source.settings.passphrase, addresses };
    return runtime.workers.background(attributionTasks.readSkeletons, input);
  });
}

/** The index has one digest for a value that is masked whole. If the plan knew only a part of it, the file is read. */
export async function matchFully(
  runtime: Runtime,
  comparison: Comparison,
): Promise<{ input: StoredMatchInput; summary: MatchSummary }> {
  const indexed = await loadComparison(runtime, comparison);
  const summary = await runtime.workers.background(attributionTasks.matchStored, indexed);
  const skeletons =
    summary.unchecked.length > 0 && (await readSkeletons(runtime, comparison.result, summary.unchecked));
  if (!skeletons) return { input: indexed, summary };
  const input = { ...indexed, skeletons };
  return { input, summary: await runtime.workers.background(attributionTasks.matchStored, input) };
}

export async function compare(runtime: Runtime, comparison: Comparison): Promise<MatchSummary> {
  return (await matchFully(runtime, comparison)).summary;
}

export function differenceCount({ counts }: MatchSummary): number {
  return counts.unplanned + counts["other-value"] + counts["not-applied"];
}

/** Once an apply has succeeded, nothing of the plan may be missing. */
export function outcomeOf(summary: MatchSummary, run: Comparison["run"]): ReviewOutcome {
  const count = differenceCount(summary);
  // Only the gate shows that the approved file ran, and so that it was the provider that filled a value in.
  const inDoubt = summary.unchecked.length > 0 || (run === "unseen" && summary.counts["filled-in"] > 0);
  if (count === 0) return inDoubt ? "unverified" : "as-approved";
  return count === summary.counts["not-applied"] && run !== "succeeded" ? "partly" : "differs";
}
