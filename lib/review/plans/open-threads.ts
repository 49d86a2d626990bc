import { and, count, eq, isNull } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { comments, setComments } from "./review-tables";
import type { PlanRow } from "./tables";

export interface OpenThreads {
  own: number;
  /** On its change set, or on a change there that its app shares in. */
  onSet: number;
}

export async function loadOpenThreads(db: Queryable, plans: PlanRow[]): Promise<(plan: PlanRow) => OpenThreads> {
  const ids = plans.map(({ id }) => id);
  const counted = await db
    .select({ planId: comments.planId, open: count() })
    .from(comments)
    .where(and(among(comments.planId, ids), eq(comments.threadId, comments.id), isNull(comments.resolvedBy)))
    .groupBy(comments.planId);
  const own = new Map(counted.map(({ planId, open }) => [planId, open]));
  const setIds = [...new Set(plans.flatMap(({ changeSetId }) => changeSetId ?? []))];
  const { changeSetId, appIds, threadId, id, resolvedBy } = setComments;
  const isOpen = and(among(changeSetId, setIds), eq(threadId, id), isNull(resolvedBy));
  const shared = setIds.length > 0 ? await db.select({ changeSetId, appIds }).from(setComments).where(isOpen) : [];
  const bySet = groupBy(shared, (thread) => thread.changeSetId);
  return (plan) => {
    const threads = (plan.member && bySet.get(plan.changeSetId ?? "")) || [];
    const concerning = threads.filter((thread) => thread.appIds?.includes(plan.appId) ?? true);
    return { own: own.get(plan.id) ?? 0, onSet: concerning.length };
  };
}
