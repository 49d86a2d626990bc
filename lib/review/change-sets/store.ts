/** Reads of change sets that check nobody's rights. */

import { and, eq, lt, max, not, or, type SQL } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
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

const readSets = prepareRead(["ids"], ({ ids }) => query.select().from(changeSets).where(among(changeSets.id, ids)));
const readReads = prepareRead(["ids"], ({ ids }) => query.select().from(planReads).where(among(planReads.planId, ids)));

/** Their members, and the applied plans that those took over from. */
function belongsToSets(ids: readonly string[]): SQL | undefined {
  const changedSomething = and(eq(plans.applyState, "applied"), not(planRevisions.noChanges));
  return and(among(plans.changeSetId, ids), or(plans.member, changedSomething));
}

async function loadMembers(db: Queryable, runtime: Runtime, ids: string[]): Promise<(set: ChangeSetRow) => ChangeSet> {
  const subjects = await selectSubjects(db, belongsToSets(ids));
  const [planIds, appIds] = [subjects.map(({ plan }) => plan.id), subjects.map(({ app }) => app.id)];
  const [details, reads, dependencies] = await Promise.all([
    withStandings(db, runtime, subjects),
    readReads(db, { ids: planIds }),
    dependenciesFrom(db, appIds, planIds),
  ]);
  const graph = {
    reads: groupBy(reads, ({ planId }) => planId),
    dependencies: groupBy(dependencies, ({ appId }) => appId),
  };
  const bySet = groupBy(details, ({ plan }) => plan.changeSetId ?? undefined);
  return (set) => ({ set, members: inOrderOfApply(set, bySet.get(set.id) ?? [], graph) });
}

/** The same number of queries, however many sets and plans. */
export async function withMembers(db: Queryable, runtime: Runtime, sets: ChangeSetRow[]): Promise<ChangeSet[]> {
  const ids = sets.map(({ id }) => id);
  return ids.length > 0 ? sets.map(await loadMembers(db, runtime, ids)) : [];
}

export async function loadChangeSets(db: Queryable, runtime: Runtime, ids: string[]): Promise<ChangeSet[]> {
  if (ids.length === 0) return [];
  const [sets, complete] = await Promise.all([readSets(db, { ids }), loadMembers(db, runtime, ids)]);
  return sets.map(complete);
}

export async function loadChangeSet(db: Queryable, runtime: Runtime, id: string): Promise<ChangeSet | undefined> {
  return (await loadChangeSets(db, runtime, [id]))[0];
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
