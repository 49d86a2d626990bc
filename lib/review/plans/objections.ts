/**
 * A request for changes is about what a revision proposes, not about the plan that holds it. It follows those changes
 * into any plan of the app, or closing a plan and submitting it again would shed it.
 */
import { and, asc, eq, sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { proposeTheSame } from "./meaning";
import { type ReviewRow, reviews } from "./review-tables";
import { type PlanRow, planRevisions, plans, type Revision } from "./tables";

interface Proposal {
  plan: PlanRow;
  revision: Revision;
}

/** Gives each person's newest verdict on what one of these revisions proposes, in whichever plan they gave it. */
export async function loadLastWords(
  db: Queryable,
  proposals: readonly Proposal[],
): Promise<(proposal: Proposal) => ReviewRow[]> {
  if (proposals.length === 0) return () => [];
  const appIds = proposals.map(({ plan }) => plan.appId);
  const digests = proposals.map(({ revision }) => revision.meaning.changes);
  const rows = await db
    .select({
      review: reviews,
      appId: plans.appId,
      revision: { meaning: planRevisions.meaning, providers: planRevisions.providers },
    })
    .from(reviews)
    .innerJoin(plans, eq(plans.id, reviews.planId))
    .innerJoin(
      planRevisions,
      and(eq(planRevisions.planId, reviews.planId), eq(planRevisions.revision, reviews.revision)),
    )
    .where(and(among(plans.appId, appIds), among(sql`(${planRevisions.meaning}::json ->> 'changes')`, digests)))
    .orderBy(asc(reviews.id));
  const byApp = groupBy(rows, ({ appId }) => appId);
  return ({ plan, revision }) => {
    const alike = (byApp.get(plan.appId) ?? []).filter((row) => proposeTheSame(row.revision, revision));
    return [...new Map(alike.map(({ review }) => [review.userId, review])).values()];
  };
}

export function isObjection({ verdict, withdrawn }: ReviewRow): boolean {
  return verdict === "request-changes" && !withdrawn;
}
