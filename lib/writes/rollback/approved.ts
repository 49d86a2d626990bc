/** The approved plans whose work a rollback or a restore takes out of the state. */
import { and, asc, eq, isNotNull, or, sql } from "drizzle-orm";
import * as z from "zod";
import type { Diff } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type VersionReview, versionReviews } from "@/lib/review/attribution/tables";
import { loadPlanDiff } from "@/lib/review/plans/store";
import { plans } from "@/lib/review/plans/tables";
import { ownWrites, type Version, versionChanges, versions } from "@/lib/state/apps/tables";
import type { Past } from "./existing";

export const revertedPlanSchema = z.object({
  id: z.string(),
  title: z.string(),
  counts: z
    .object({ add: z.number(), change: z.number(), destroy: z.number(), move: z.number() })
    .describe("What the plan did to the resources that go back."),
  outputs: z.boolean().describe("It changed outputs, and outputs go back."),
});

export type RevertedPlan = z.infer<typeof revertedPlanSchema>;

type Applied = VersionReview & { planId: string; version: Version };

/** The versions whose work is in `from`. A whole rollback holds that of the version it restored, and of none between. */
function ancestry(history: Version[], from: Version, restoredBy: Map<string | null, string | null>): Version[] {
  const line: Version[] = [];
  const known = new Set(history.map(({ id }) => id));
  let resumeAt: string | null | undefined = from.id;
  for (const version of history) {
    if (resumeAt && version.id !== resumeAt) continue;
    line.push(version);
    resumeAt = restoredBy.get(version.contentDigest);
    if (resumeAt && !known.has(resumeAt)) resumeAt = undefined;
  }
  return line;
}

/** The writes of approved plans that the head holds and the target does not, newest first. */
async function appliedSince({ db }: Runtime, { app, history, target }: Past): Promise<Applied[]> {
  const own = await db
    .select()
    .from(ownWrites)
    .where(and(eq(ownWrites.appId, app.id), eq(ownWrites.kind, "rollback")));
  const restoredBy = new Map(
    own.map((write) => [write.contentDigest, write.restoredPart ? null : write.restoredVersionId]),
  );
  const inTarget = new Set(ancestry(history, target, restoredBy));
  const since = ancestry(history, history[0] ?? target, restoredBy).filter((version) => !inTarget.has(version));
  const ids = since.map(({ id }) => id);
  const reviews = await db
    .select()
    .from(versionReviews)
    .where(and(among(versionReviews.versionId, ids), isNotNull(versionReviews.planId)));
  const reviewOf = new Map(reviews.map((review) => [review.versionId, review]));
  return since.flatMap((version) => {
    const review = reviewOf.get(version.id);
    return review?.planId ? [{ ...review, planId: review.planId, version }] : [];
  });
}

/** `diff` runs from the head to what would be written. Newest first. */
export async function revertedPlans(runtime: Runtime, past: Past, diff: Diff): Promise<RevertedPlan[]> {
  const applied = await appliedSince(runtime, past);
  if (applied.length === 0) return [];
  const addresses = diff.changes
    .filter(({ mode, bookkeeping }) => mode === "managed" && !bookkeeping)
    .flatMap(({ address, previousAddress }) => (previousAddress ? [address, previousAddress] : [address]));
  const { action, address, previousAddress, versionId } = versionChanges;
  const touched = (...actions: string[]): ReturnType<typeof sql<number>> =>
    sql<number>`(count(distinct ${address}) filter (where ${among(action, actions)}))::int`;
  const ids = applied.map(({ version }) => version.id);
  const rows = await runtime.db
    .select({
      planId: versionReviews.planId,
      add: touched("create", "replace"),
      change: touched("update"),
      destroy: touched("delete", "replace"),
      move: touched("move"),
    })
    .from(versionChanges)
    .innerJoin(versionReviews, eq(versionReviews.versionId, versionId))
    .where(and(among(versionId, ids), or(among(address, addresses), among(previousAddress, addresses))))
    .groupBy(versionReviews.planId);
  const countsOf = new Map(rows.map(({ planId, ...counts }) => [planId, counts]));
  return [...groupBy(applied, ({ planId }) => planId)].flatMap(([id, writes]) => {
    const counts = countsOf.get(id);
    const outputs = diff.outputs.length > 0 && writes.some(({ version }) => version.summary?.outputs);
    if (!counts && !outputs) return [];
    const title = writes[0]?.planTitle ?? "Untitled plan";
    return [{ id, title, outputs, counts: counts ?? { add: 0, change: 0, destroy: 0, move: 0 } }];
  });
}

export interface Destruction {
  planId: string;
  title: string;
  addresses: string[];
}

/** Follows each object from the target through its moves, to the write with which it left the state. */
async function departuresOf(
  { db }: Runtime,
  { app, history, target }: Past,
  addresses: readonly string[],
): Promise<{ restored: string; address: string; versionId: string }[]> {
  const since = history.filter(({ position }) => position > target.position).map(({ id }) => id);
  const { action, address, previousAddress, versionId, deposed } = versionChanges;
  const leaves = and(among(action, ["delete", "replace"]), sql`${deposed} is null`);
  const rows = await db
    .select({ versionId, address, previousAddress })
    .from(versionChanges)
    .innerJoin(versions, eq(versions.id, versionId))
    .where(and(eq(versionChanges.appId, app.id), among(versionId, since), or(leaves, isNotNull(previousAddress))))
    .orderBy(asc(versions.position));
  const followed = new Map(addresses.map((restored) => [restored, restored]));
  const departures = [];
  for (const changes of groupBy(rows, (row) => row.versionId).values()) {
    const ours = changes.flatMap((row) => {
      const restored = followed.get(row.previousAddress ?? row.address);
      return restored === undefined ? [] : [{ ...row, restored }];
    });
    for (const row of ours) followed.delete(row.previousAddress ?? row.address);
    for (const row of ours) {
      if (row.previousAddress) followed.set(row.address, row.restored);
      else departures.push(row);
    }
  }
  return departures;
}

/** Those of the returning objects that a plan destroyed. A state alone cannot tell that from a `removed` block. */
export async function destructionsOf(
  runtime: Runtime,
  past: Past,
  addresses: readonly string[],
): Promise<Destruction[]> {
  if (addresses.length === 0) return [];
  const departures = groupBy(await departuresOf(runtime, past, addresses), ({ versionId }) => versionId);
  const writes = await runtime.db
    .select({ review: versionReviews, plan: plans })
    .from(versionReviews)
    .innerJoin(plans, eq(plans.id, versionReviews.planId))
    .where(among(versionReviews.versionId, [...departures.keys()]))
    .orderBy(versionReviews.storedAt);
  const found = new Map<string, Destruction>();
  for (const { review, plan } of writes) {
    const { changes } = await loadPlanDiff(runtime, { plan, app: past.app }, review.revision ?? plan.revision);
    const destroyed = new Set(
      changes
        .filter(({ actions, deposed }) => actions?.includes("delete") && !deposed)
        .map(({ address, previousAddress }) => previousAddress ?? address),
    );
    const hit = departures.get(review.versionId)?.filter(({ address }) => destroyed.has(address)) ?? [];
    const addresses = (found.get(plan.id)?.addresses ?? []).concat(hit.map(({ restored }) => restored));
    if (addresses.length > 0) found.set(plan.id, { planId: plan.id, title: plan.title, addresses });
  }
  return [...found.values()];
}
