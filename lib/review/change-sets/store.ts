/** Reads of change sets that check nobody's rights. */
import { and, eq, lt, max, not, or } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { dependenciesFrom } from "@/lib/review/dependencies/graph";
import { planReads } from "@/lib/review/dependencies/tables";
import { commitOf, sameCommit } from "@/lib/review/membership/origin";
import { type ChangeSetRow, changeSets } from "@/lib/review/membership/tables";
import { withStandings } from "@/lib/review/plans/standing";
import { selectSubjects } from "@/lib/review/plans/store";
import { planRevisions, plans } from "@/lib/review/plans/tables";
import { inOrderOfApply, type Member } from "./members";

export interface ChangeSet {
  set: ChangeSetRow;
  /** In order of apply. */
  members: Member[];
}

/** The same number of queries, however many sets and plans. */
export async function withMembers(db: Queryable, runtime: Runtime, sets: ChangeSetRow[]): Promise<ChangeSet[]> {
  const ofSets = among(
    plans.changeSetId,
    sets.map(({ id }) => id),
  );
  const changedSomething = and(eq(plans.applyState, "applied"), not(planRevisions.noChanges));
  const details = await withStandings(
    db,
    runtime,
    await selectSubjects(db, and(ofSets, or(plans.member, changedSomething))),
  );
  const reads = await db
    .select()
    .from(planReads)
    .where(
      among(
        planReads.planId,
        details.map(({ plan }) => plan.id),
      ),
    );
  const needed = [...details.map(({ app }) => app.id), ...reads.map(({ upstreamId }) => upstreamId)];
  const graph = {
    reads: groupBy(reads, ({ planId }) => planId),
    dependencies: groupBy(await dependenciesFrom(db, needed), ({ appId }) => appId),
  };
  const bySet = groupBy(details, ({ plan }) => plan.changeSetId ?? undefined);
  return sets.map((set) => ({ set, members: inOrderOfApply(set, bySet.get(set.id) ?? [], graph) }));
}

export async function loadChangeSet(db: Queryable, runtime: Runtime, id: string): Promise<ChangeSet | undefined> {
  const [found] = await withMembers(db, runtime, await db.select().from(changeSets).where(eq(changeSets.id, id)));
  return found;
}

/** The ids of the apps whose last plan for the set's commit is from before a submit for another commit. */
export async function appsPlannedEarlier(db: Queryable, set: ChangeSetRow): Promise<string[]> {
  if (set.commit === null) return [];
  const rows = await db
    .select({ appId: plans.appId, commit: planRevisions.commit })
    .from(planRevisions)
    .innerJoin(plans, eq(plans.id, planRevisions.planId))
    .where(eq(plans.changeSetId, set.id))
    .groupBy(plans.appId, planRevisions.commit)
    .having(lt(max(planRevisions.createdAt), set.begunAt));
  return rows.flatMap(({ appId, commit }) => (sameCommit(set.commit, commitOf(commit)) ? appId : []));
}
