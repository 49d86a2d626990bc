/** Which plan an upload revises, and which set that plan then belongs to. It runs with the app's row locked. */
import { and, desc, eq, isNull, ne, or, sql } from "drizzle-orm";
import type { Transaction } from "@/lib/platform/db/database";
import { lockSet, noteSubmit, setFor, updateSet } from "@/lib/review/membership/enter";
import { commitOf, type SetOrigin, sameCommit } from "@/lib/review/membership/origin";
import { type ChangeSetRow, changeSets } from "@/lib/review/membership/tables";
import { addPlanEvent, type PlanRow, plans } from "./tables";

export interface Arrival {
  appId: string;
  /** The plan that the upload names, if it does. */
  planId?: string;
  /** Undefined without a ref. */
  origin?: SetOrigin;
  commit: string | null;
  batch?: boolean;
  /** The set of the pull request whose merge made the commit. */
  mergedSetId?: string;
  /** A plan whose repository is not known may be another's, so it is not taken over. */
  ownRepositoryOnly: boolean;
}

const takesRevisions = and(
  or(isNull(plans.closedAt), plans.closedBySet),
  sql`coalesce(${plans.applyState}, 'failed') = 'failed'`,
);

/** One upload may name the repository and the next not, as when a pipeline's command is upgraded. */
async function unfinishedPlanOfRef(
  tx: Transaction,
  appId: string,
  { ref, repositoryKey }: SetOrigin,
): Promise<Pick<PlanRow, "id" | "changeSetId"> | undefined> {
  const known = sql`coalesce(${changeSets.repositoryKey}, '')`;
  const [found] = await tx
    .select({ id: plans.id, changeSetId: plans.changeSetId })
    .from(plans)
    .leftJoin(changeSets, eq(changeSets.id, plans.changeSetId))
    .where(
      and(
        eq(plans.appId, appId),
        eq(plans.ref, ref),
        takesRevisions,
        isNull(plans.closedAt),
        isNull(changeSets.succeededBy),
        repositoryKey === "" ? undefined : sql`${known} = ''`,
      ),
    )
    .orderBy(sql`${known} = '' desc`, desc(plans.createdAt))
    .limit(1);
  return found;
}

async function planInSet(tx: Transaction, setId: string, appId: string): Promise<string | undefined> {
  const [found] = await tx
    .select({ id: plans.id })
    .from(plans)
    .where(and(eq(plans.changeSetId, setId), eq(plans.appId, appId), takesRevisions))
    .orderBy(desc(plans.member), desc(plans.createdAt))
    .limit(1);
  return found?.id;
}

export async function placeUpload(
  tx: Transaction,
  { appId, planId, origin, commit, batch, mergedSetId, ownRepositoryOnly }: Arrival,
): Promise<{ set?: ChangeSetRow; planId?: string }> {
  const [named] = planId ? await tx.select().from(plans).where(eq(plans.id, planId)) : [];
  const alike =
    !named && origin && !mergedSetId && !ownRepositoryOnly ? await unfinishedPlanOfRef(tx, appId, origin) : undefined;
  const staysPut = named ? !origin || origin.ref === named.ref : origin?.repositoryKey === "";
  const knownId = mergedSetId ?? (staysPut ? (named ?? alike)?.changeSetId : undefined);
  const found = knownId ? await lockSet(tx, knownId) : origin && (await setFor(tx, origin));
  if (!found) return { planId };
  const set = await noteSubmit(
    tx,
    found,
    { commit, pullRequest: origin?.pullRequest ?? null },
    batch ? "one of a batch" : "a plan",
  );
  return { set, planId: planId ?? (await planInSet(tx, set.id, appId)) ?? alike?.id };
}

export function hasGoneThrough({ applyState }: Pick<PlanRow, "applyState">): boolean {
  return applyState === "applying" || applyState === "applied";
}

/**
 * The set's plan that has already taken this very file through the gate, for this commit. A job that is run again with
 * the files it kept would otherwise put a stale twin in its place.
 */
export async function appliedFrom(
  tx: Transaction,
  set: ChangeSetRow,
  appId: string,
  sha256: string,
): Promise<string | undefined> {
  const ofFile = sql`exists (select from applies where plan_id = plans.id and file_sha256 = ${sha256})`;
  const [plan] = await tx
    .select()
    .from(plans)
    .where(and(eq(plans.changeSetId, set.id), eq(plans.appId, appId), plans.member, ofFile));
  return plan && hasGoneThrough(plan) && sameCommit(set.commit, commitOf(plan.commit)) ? plan.id : undefined;
}

/** Makes it the set's plan for its app. */
export async function becomeMember(tx: Transaction, set: ChangeSetRow, plan: PlanRow): Promise<void> {
  if (plan.member && plan.changeSetId === set.id) return;
  if (plan.member && plan.changeSetId) await updateSet(tx, plan.changeSetId, { complete: false });
  const [earlier] = await tx
    .update(plans)
    .set({ member: false })
    .where(and(eq(plans.changeSetId, set.id), eq(plans.appId, plan.appId), plans.member, ne(plans.id, plan.id)))
    .returning();
  if (earlier && !earlier.closedAt && !earlier.applyState) {
    await tx.update(plans).set({ closedAt: sql`now()` }).where(eq(plans.id, earlier.id));
    const text = "Closed, since another plan for this app has taken its place in the change set.";
    await addPlanEvent(tx, { planId: earlier.id, kind: "close", text });
  }
  await tx.update(plans).set({ changeSetId: set.id, member: true }).where(eq(plans.id, plan.id));
}

/** The app's unapplied plans that a new one takes over from: those of its set, and those of the very same file. */
export async function forerunners(tx: Transaction, plan: PlanRow, sha256: string | undefined): Promise<string[]> {
  const sameFile = sql`${plans.id} in (select plan_id from plan_revisions where file_sha256 = ${sha256 ?? null})`;
  const sameSet = sql`${plans.changeSetId} = (select change_set_id from plans as own where own.id = ${plan.id})`;
  const found = await tx
    .select({ id: plans.id })
    .from(plans)
    .where(
      and(
        eq(plans.appId, plan.appId),
        ne(plans.id, plan.id),
        sql`${plans.applyState} is distinct from 'applied'`,
        or(sameFile, sameSet),
      ),
    );
  return found.map(({ id }) => id);
}
