/** Keeps track of what plans read from other apps, and marks a plan stale when that changes. */
import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Dependency } from "@/lib/review/dependencies/graph";
import { appAsOf, changedSince } from "@/lib/review/dependencies/reads";
import { planReads } from "@/lib/review/dependencies/tables";
import { apps } from "@/lib/state/apps/tables";
import { UPSTREAM_CHANGED } from "./outdated";
import { addPlanEvent, planRevisions, plans } from "./tables";

const latestRevision = and(eq(planRevisions.planId, plans.id), eq(planRevisions.revision, plans.revision));
const unapplied = and(isNull(plans.closedAt), isNull(plans.applyState));
/** No later than its upload, whatever the runner's clock says. */
const plannedAt = sql`least(${planRevisions.plannedAt}, ${planRevisions.createdAt})`.mapWith(planRevisions.createdAt);

/** A plan itself, and every plan that needs one of the apps. */
export interface Concerned {
  planId?: string;
  upstreamIds: readonly string[];
}

function concerning({ planId = "", upstreamIds }: Concerned, upstreamId: SQL): SQL {
  return sql`(${plans.id} = ${planId} or ${among(upstreamId, upstreamIds)})`;
}

/** Terragrunt's units and admins' additions become known in any order, so each is noted for a plan when it is. */
async function noteNewNeeds(db: Queryable, concerned: Concerned): Promise<void> {
  const missing = await db
    .select({
      planId: plans.id,
      plannedAt,
      upstreamId: sql<string>`need.upstream_id`,
      origin: sql<Dependency["origin"]>`need.origin`,
    })
    .from(plans)
    .innerJoin(apps, eq(apps.id, plans.appId))
    .innerJoin(planRevisions, latestRevision)
    .innerJoin(
      sql`lateral (
        select unit.app_id as upstream_id, 'terragrunt' as origin from terragrunt_units as unit
        where unit.id = any(${plans.unitNeeds}) and unit.workspace = ${apps.workspace}
        union select upstream_id, 'admin' from added_dependencies as added where added.app_id = ${plans.appId}
      ) as need`,
      sql`need.upstream_id <> ${plans.appId}`,
    )
    .where(
      and(
        unapplied,
        concerning(concerned, sql`need.upstream_id`),
        sql`not exists (select from plan_reads as noted
          where (noted.plan_id, noted.upstream_id, noted.origin) = (${plans.id}, need.upstream_id, need.origin))`,
      ),
    );
  for (const { plannedAt, ...need } of missing) {
    const read = { ...need, ...(await appAsOf(db, need.upstreamId, plannedAt)) };
    await db.insert(planReads).values(read).onConflictDoNothing();
  }
}

/** Judges by the index, so read from the bucket first whatever must be current. Gives the plans that it marked. */
export async function markOutdated({ db }: Runtime, concerned: Concerned): Promise<string[]> {
  await noteNewNeeds(db, concerned);
  const outdated: string[] = [];
  const reads = await db
    .select({ read: planReads, upstream: apps, revision: plans.revision, plannedAt })
    .from(planReads)
    .innerJoin(plans, eq(plans.id, planReads.planId))
    .innerJoin(planRevisions, latestRevision)
    .innerJoin(apps, eq(apps.id, planReads.upstreamId))
    .where(and(unapplied, isNull(plans.outdatedBy), concerning(concerned, sql`${planReads.upstreamId}`)));
  for (const { read, upstream, revision, plannedAt } of reads) {
    const outputs = await changedSince(db, read, upstream, plannedAt);
    if (!outputs) continue;
    outdated.push(read.planId);
    const { id, key, name, workspace, qualifier } = upstream;
    await db.transaction(async (tx) => {
      const marked = await tx
        .update(plans)
        .set({ outdatedBy: { app: { id, key, name, workspace, qualifier }, outputs, versionId: upstream.headId } })
        .where(and(eq(plans.id, read.planId), eq(plans.revision, revision), unapplied, isNull(plans.outdatedBy)))
        .returning({ id: plans.id });
      if (marked.length > 0) await addPlanEvent(tx, { planId: read.planId, kind: "note", text: UPSTREAM_CHANGED });
    });
  }
  return outdated;
}
