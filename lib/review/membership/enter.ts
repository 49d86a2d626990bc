/** Finds or makes the set that a submit belongs to, and locks it. */

import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Transaction } from "@/lib/platform/db/database";
import { randomId } from "@/lib/platform/runtime/ids";
import { publishAgain } from "@/lib/review/forges/publications";
import { subjectOf } from "./links";
import { type SetOrigin, sameCommit } from "./origin";
import { type ChangeSetRow, changeSets } from "./tables";

/** Weaker than `for update`, so that rows which refer to the set can be written meanwhile. */
async function lockWhere(tx: Transaction, where: SQL | undefined): Promise<ChangeSetRow | undefined> {
  const [set] = await tx
    .select()
    .from(changeSets)
    .where(where)
    .orderBy(desc(changeSets.createdAt))
    .limit(1)
    .for("no key update");
  return set;
}

export async function lockSet(tx: Transaction, id: string): Promise<ChangeSetRow> {
  const set = await lockWhere(tx, eq(changeSets.id, id));
  if (!set) throw new Error("There is no such change set.");
  return set;
}

export function inRepository(repositoryKey: string): SQL {
  return sql`md5(${changeSets.repositoryKey}) = md5(${repositoryKey})`;
}

export async function updateSet(
  tx: Transaction,
  id: string,
  fields: Parameters<ReturnType<typeof tx.update<typeof changeSets>>["set"]>[0],
): Promise<ChangeSetRow> {
  const [set] = await tx
    .update(changeSets)
    .set({ ...fields, updatedAt: sql`clock_timestamp()` })
    .where(eq(changeSets.id, id))
    .returning();
  if (!set) throw new Error("There is no such change set.");
  return set;
}

async function hasBeenApplied(tx: Transaction, { id }: ChangeSetRow): Promise<boolean> {
  const { rows } = await tx.execute<{ applied: boolean | null }>(sql`
    select bool_or(apply_state = 'applied') and bool_and(apply_state is not distinct from 'applied' or no_changes) as applied
    from plans join plan_revisions on plan_id = plans.id and plan_revisions.revision = plans.revision
    where change_set_id = ${id} and member`);
  return rows[0]?.applied === true;
}

/** A branch's name is used again and again, and its next change is another set. */
async function continues(tx: Transaction, set: ChangeSetRow, origin: SetOrigin): Promise<boolean> {
  if (set.pullRequest !== null && origin.pullRequest !== null) return set.pullRequest === origin.pullRequest;
  if (origin.commit !== null && sameCommit(set.commit, origin.commit)) return true;
  if (set.closedAt || set.merged) return false;
  return set.pullRequest !== null || origin.commit === null || !(await hasBeenApplied(tx, set));
}

export async function setFor(tx: Transaction, origin: SetOrigin): Promise<ChangeSetRow> {
  // Not a unique index, since masking may later make two refs read the same.
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${origin.repositoryKey}), hashtext(${origin.ref}))`);
  const sameRef = and(inRepository(origin.repositoryKey), sql`md5(${changeSets.ref}) = md5(${origin.ref})`);
  const found = await lockWhere(tx, and(sameRef, isNull(changeSets.succeededBy)));
  if (found && (await continues(tx, found, origin))) return found;
  const id = randomId();
  if (found) await updateSet(tx, found.id, { succeededBy: id });
  const [made] = await tx
    .insert(changeSets)
    .values({ id, ...origin })
    .returning();
  if (!made) throw new Error("The change set was not written.");
  return made;
}

const FRESH_START = {
  complete: false,
  failedFiles: 0,
  begunAt: sql`clock_timestamp()`,
  headCommit: null,
  checkedAt: null,
};

/** Another commit starts afresh. Where commits are not named, so does any plan after the set was complete. */
export async function noteSubmit(
  tx: Transaction,
  set: ChangeSetRow,
  { commit, pullRequest }: Pick<SetOrigin, "commit" | "pullRequest">,
  brings: "a plan" | "one of a batch" | "no plan",
): Promise<ChangeSetRow> {
  const anew = !sameCommit(set.commit, commit) || (commit === null && set.complete && brings !== "no plan");
  // On GitLab each run of a pipeline has a status of its own.
  if (!anew && brings !== "one of a batch") await publishAgain(tx, subjectOf(set));
  return updateSet(tx, set.id, {
    pullRequest: set.pullRequest ?? pullRequest,
    closedAt: null,
    ...((anew || set.closedAt) && { ...FRESH_START, commit }),
  });
}
