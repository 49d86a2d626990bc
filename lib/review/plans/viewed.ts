/** Viewed marks are a reader's own bookmarks: nobody else sees them, and they are not audited. */

import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { viewedChanges } from "./review-tables";
import { getSubject } from "./service";
import { isRevision, loadPlanDiff } from "./store";
import type { Subject } from "./subject";
import { planRevisions } from "./tables";

export const viewedMark = z.object({
  revision: z.int32().min(1),
  keys: z.array(z.string()).max(5000),
  viewed: z.boolean(),
});

async function signaturesOf(runtime: Runtime, detail: Subject, revision: number): Promise<Map<string, string>> {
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

/** Positions among the revision's changes, from 1. Its signatures are not opened for a reader who has no mark. */
const readViewed = prepareRead(["planId", "revision", "userId"], ({ planId, revision, userId }) => {
  const marks = sql`select signature from viewed_changes where plan_id = ${planId} and user_id = ${userId}`;
  return query
    .select({ position: sql<number>`position` })
    .from(
      sql`plan_revisions, json_array_elements_text(signatures::json) with ordinality as signed (signature, position)`,
    )
    .where(sql`exists (${marks}) and plan_id = ${planId} and revision = ${revision} and signature in (${marks})`);
});

/** The keys of a revision's changes that this reader has viewed, there or anywhere they were the same. */
export async function viewedKeys({ runtime, actor }: Context, subject: Subject, revision: number): Promise<string[]> {
  const [viewed, { changes }] = await Promise.all([
    readViewed(runtime.db, { planId: subject.plan.id, revision, userId: actor.id }),
    loadPlanDiff(runtime, subject, revision),
  ]);
  const positions = new Set(viewed.map(({ position }) => position));
  return changes.filter((_, index) => positions.has(index + 1)).map(({ key }) => key);
}

export async function markViewed(context: Context, planId: string, mark: z.infer<typeof viewedMark>): Promise<void> {
  const { runtime, actor } = context;
  const known = await signaturesOf(runtime, await getSubject(context, planId), mark.revision);
  // A group in a comparison may also hold changes that have left the plan.
  const signatures = mark.keys.flatMap((key) => known.get(key) || []);
  if (signatures.length === 0) throw new ServiceError("not-found", "This revision has no change to that resource.");
  if (mark.viewed) {
    const marks = signatures.map((signature) => ({ planId, userId: actor.id, signature }));
    await runtime.db.insert(viewedChanges).values(marks).onConflictDoNothing();
  } else {
    await runtime.db
      .delete(viewedChanges)
      .where(and(ownMarks(context, planId), inArray(viewedChanges.signature, signatures)));
  }
}
