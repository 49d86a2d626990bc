/** Viewed marks are a reader's own bookmarks: nobody else sees them, and they are not audited. */
import { and, eq, type SQL } from "drizzle-orm";
import * as z from "zod";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { viewedChanges } from "./review-tables";
import { getPlan } from "./service";
import { isRevision, loadPlanDiff, type PlanDetail } from "./store";
import { planRevisions } from "./tables";

export const viewedMark = z.object({ revision: z.int32().min(1), key: z.string(), viewed: z.boolean() });

async function signaturesOf(runtime: Runtime, detail: PlanDetail, revision: number): Promise<Map<string, string>> {
  const { changes } = await loadPlanDiff(runtime, detail, revision);
  const [row] = await runtime.db
    .select({ signatures: planRevisions.signatures })
    .from(planRevisions)
    .where(isRevision(detail.plan.id, revision));
  return new Map(changes.map(({ key }, index) => [key, row?.signatures[index] ?? ""]));
}

function ownMarks({ actor }: Context, planId: string): SQL | undefined {
  return and(eq(viewedChanges.planId, planId), eq(viewedChanges.userId, actor.id));
}

/** The keys of a revision's changes that this reader has viewed, there or anywhere they were the same. */
export async function viewedKeys(context: Context, detail: PlanDetail, revision: number): Promise<string[]> {
  const marks = await context.runtime.db.select().from(viewedChanges).where(ownMarks(context, detail.plan.id));
  if (marks.length === 0) return [];
  const viewed = new Set(marks.map(({ signature }) => signature));
  const signatures = await signaturesOf(context.runtime, detail, revision);
  return [...signatures].filter(([, signature]) => viewed.has(signature)).map(([key]) => key);
}

export async function markViewed(context: Context, planId: string, mark: z.infer<typeof viewedMark>): Promise<void> {
  const { runtime, actor } = context;
  const signature = (await signaturesOf(runtime, await getPlan(context, planId), mark.revision)).get(mark.key);
  if (!signature) throw new ServiceError("not-found", "This revision has no change to that resource.");
  if (mark.viewed)
    await runtime.db.insert(viewedChanges).values({ planId, userId: actor.id, signature }).onConflictDoNothing();
  else
    await runtime.db
      .delete(viewedChanges)
      .where(and(ownMarks(context, planId), eq(viewedChanges.signature, signature)));
}
