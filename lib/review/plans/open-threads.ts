import { and, count, eq, isNull } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { comments, setComments } from "./review-tables";
import type { PlanRow } from "./tables";

export interface OpenThreads {
  own: number;
  /** On its change set, or on a change there that its app shares in. */
  onSet: number;
}

const countOwn = prepareRead(["ids"], ({ ids }) =>
  query
    .select({ planId: comments.planId, open: count() })
    .from(comments)
    .where(and(among(comments.planId, ids), eq(comments.threadId, comments.id), isNull(comments.resolvedBy)))
    .groupBy(comments.planId),
);

const countShared = prepareRead(["setIds"], ({ setIds }) => {
  const { changeSetId, appIds, threadId, id, resolvedBy } = setComments;
  return query
    .select({ changeSetId, appIds, open: count() })
    .from(setComments)
    .where(and(among(changeSetId, setIds), eq(threadId, id), isNull(resolvedBy)))
    .groupBy(changeSetId, appIds);
});

export async function loadOpenThreads(db: Queryable, plans: PlanRow[]): Promise<(plan: PlanRow) => OpenThreads> {
  const setIds = [...new Set(plans.flatMap(({ changeSetId }) => changeSetId ?? []))];
  const [counted, shared] = await Promise.all([
    countOwn(db, { ids: plans.map(({ id }) => id) }),
    setIds.length > 0 ? countShared(db, { setIds }) : [],
  ]);
  const own = new Map(counted.map(({ planId, open }) => [planId, open]));
  const bySet = groupBy(shared, (threads) => threads.changeSetId);
  return (plan) => {
    const groups = (plan.member && bySet.get(plan.changeSetId ?? "")) || [];
    const concerning = groups.filter(({ appIds }) => appIds?.includes(plan.appId) ?? true);
    return { own: own.get(plan.id) ?? 0, onSet: concerning.reduce((sum, { open }) => sum + open, 0) };
  };
}
