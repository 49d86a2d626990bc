/**
 * A request for changes is about what a revision proposes, not about the plan that holds it. It follows those changes
 * into any plan of the app, or closing a plan and submitting it again would shed it.
 */

import { and, asc, eq, type Placeholder, type SQL, sql } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { proposeTheSame } from "./meaning";
import { reviews, type VerdictRow, verdictColumns } from "./review-tables";
import { type PlanRow, planRevisions, plans, type Revision } from "./tables";

interface Proposal {
  plan: PlanRow;
  revision: Revision;
}

/** A subquery of the people who have ever requested changes to a plan of these apps. */
export function objectorsIn(appIds: string[] | Placeholder): SQL {
  return sql`select objection.user_id from reviews as objection join plans as opposed on opposed.id = objection.plan_id
    where objection.verdict = 'request-changes' and ${among(sql`opposed.app_id`, appIds)}`;
}

const readWords = prepareRead(["appIds", "digests"], ({ appIds, digests }) =>
  query
    .select({
      review: verdictColumns,
      appId: plans.appId,
      revision: { meaning: planRevisions.meaning, providers: planRevisions.providers },
    })
    .from(reviews)
    .innerJoin(plans, eq(plans.id, reviews.planId))
    .innerJoin(
      planRevisions,
      and(eq(planRevisions.planId, reviews.planId), eq(planRevisions.revision, reviews.revision)),
    )
    .where(
      and(
        among(plans.appId, appIds),
        sql`${reviews.userId} in (${objectorsIn(appIds)})`,
        among(sql`(${planRevisions.meaning}::json ->> 'changes')`, digests),
      ),
    )
    .orderBy(asc(reviews.id)),
);

/**
 * Gives each objector's newest verdict on what one of these revisions proposes, in whichever plan they gave it. Other
 * people's are left out, since an approval says nothing about another plan.
 */
export async function loadLastWords(
  db: Queryable,
  proposals: readonly Proposal[],
): Promise<(proposal: Proposal) => VerdictRow[]> {
  if (proposals.length === 0) return () => [];
  const appIds = proposals.map(({ plan }) => plan.appId);
  const digests = proposals.map(({ revision }) => revision.meaning.changes);
  const rows = await readWords(db, { appIds, digests });
  const byApp = groupBy(rows, ({ appId }) => appId);
  return ({ plan, revision }) => {
    const alike = (byApp.get(plan.appId) ?? []).filter((row) => proposeTheSame(row.revision, revision));
    return [...new Map(alike.map(({ review }) => [review.userId, review])).values()];
  };
}

export function isObjection({ verdict, withdrawn }: VerdictRow): boolean {
  return verdict === "request-changes" && !withdrawn;
}
