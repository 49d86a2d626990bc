/** Turns away a job that its pull request has left behind, before its plans displace those that were approved. */
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isForgeError } from "@/lib/review/forges/clients/errors";
import { readPullRequest } from "@/lib/review/forges/pull-requests";
import { inRepository } from "./enter";
import { commitOf, type SetOrigin, sameCommit } from "./origin";
import { type ChangeSetRow, changeSets } from "./tables";

async function wasPlanned(db: Queryable, set: ChangeSetRow, commit: string): Promise<boolean> {
  const { rows } = await db.execute<{ commit: string | null }>(sql`
    select distinct plan_revisions.commit from plan_revisions join plans on plans.id = plan_id
    where change_set_id = ${set.id}`);
  return rows.some((row) => sameCommit(commitOf(row.commit), commit));
}

function refuse(why: string): never {
  throw new ServiceError("conflict", `Nothing was submitted: ${why}`, "outrun");
}

/** The forge is asked afresh, since a force-push or a reopening makes such a job right again. No answer stops no job. */
export async function requireNotOutrun(runtime: Runtime, origin: SetOrigin<string>): Promise<void> {
  const { db } = runtime;
  const { repository, pullRequest, commit } = origin;
  if (!repository || pullRequest === null) return;
  const [set] = await db
    .select()
    .from(changeSets)
    .where(
      and(inRepository(origin.repositoryKey), eq(changeSets.pullRequest, pullRequest), isNull(changeSets.succeededBy)),
    )
    .orderBy(desc(changeSets.updatedAt))
    .limit(1);
  if (!set) return;
  const held = set.commit;
  const isOther = commit !== null && held !== null && !sameCommit(held, commit);
  if (!isOther && !set.closedAt) return;
  const pull = await readPullRequest(runtime, repository, pullRequest).catch((error: unknown) => {
    if (isForgeError(error)) return null;
    throw error;
  });
  if (pull?.state === "closed" && set.closedAt) refuse("the pull request is closed. Reopen it, and run this again.");
  if (!pull || !isOther) return;
  const holdsHead = sameCommit(held, pull.headCommit);
  if (pull.state === "open" && holdsHead) {
    refuse(`this is not the pull request's head commit, ${pull.headCommit.slice(0, 7)}, whose plans are kept.`);
  }
  if (pull.state !== "merged" || sameCommit(commit, pull.mergeCommit)) return;
  if ((holdsHead || sameCommit(held, pull.mergeCommit)) && (await wasPlanned(db, set, commit)))
    refuse("the pull request has been merged since this commit. Run the job of the merge instead.");
}
