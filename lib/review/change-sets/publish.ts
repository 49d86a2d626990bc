/** Keeps what is wanted on each pull request in step with its set, whatever changed the set. */
import { and, desc, eq, isNull, like, or, type SQL, sql } from "drizzle-orm";
import { auditEntries } from "@/lib/access/audit/tables";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { wantPublished } from "@/lib/review/forges/publications";
import { isCommitHash } from "@/lib/review/forges/pull-requests";
import { changeSetPath, subjectOf } from "@/lib/review/membership/links";
import { sameCommit } from "@/lib/review/membership/origin";
import { type ChangeSetRow, changeSets } from "@/lib/review/membership/tables";
import { commentOf, descriptionOf, stateOf, withEarlierApplies } from "./comment";
import { firstErrorsOf } from "./first-errors";
import { highFindingsOf } from "./high-findings";
import { judgeSet } from "./standing";
import { type ChangeSet, withMembers } from "./store";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    rightsSeen: { readTo: number; lastChange: number };
  }
}

const SETS_PER_PASS = 50;
const LISTED_FINDINGS = 10;

/** The newest audit entry that can have changed whose approvals count, or how many are needed. */
async function lastChangeOfRights(runtime: Runtime): Promise<number> {
  const seen = shared(runtime, "rightsSeen", () => ({ readTo: 0, lastChange: 0 }));
  const { seq, action } = auditEntries;
  const [newest] = await runtime.db.select({ seq }).from(auditEntries).orderBy(desc(seq)).limit(1);
  const ofRights = or(
    ...["rule", "user", "grant", "group", "owners", "session", "forge"].map((kind) => like(action, `${kind}.%`)),
  );
  const [change] = await runtime.db
    .select({ seq })
    .from(auditEntries)
    .where(and(sql`${seq} > ${seen.readTo}`, ofRights))
    .orderBy(desc(seq))
    .limit(1);
  seen.readTo = newest?.seq ?? 0;
  seen.lastChange = change?.seq ?? seen.lastChange;
  return seen.lastChange;
}

/** It differs whenever the set's standing may. Rights no longer bear on one that is closed or applied. */
function stampOf(rights: number): SQL<string> {
  return sql<string>`(
    select md5(concat_ws(' ', change_sets.updated_at, string_agg(
      concat_ws(' ', plans.id, plans.updated_at, plans.result, case when plans.apply_state is null and plans.closed_at is null
        then concat_ws(' ', apps.head_id, apps.scrubs_done, ${rights}::text) end), ',' order by plans.id)))
    from plans join apps on apps.id = plans.app_id where plans.change_set_id = change_sets.id
  )`;
}

/** An open pull request's status goes on its head, whatever was planned. */
function commitToMark({ commit, headCommit, merged }: ChangeSetRow): string | undefined {
  const marked = headCommit && (!merged || sameCommit(commit, headCommit)) ? headCommit : commit;
  return marked && isCommitHash(marked) ? marked : undefined;
}

async function publishSet(runtime: Runtime, found: ChangeSet, stamp: string): Promise<void> {
  const { set, members } = found;
  const { repository, pullRequest } = set;
  const commit = commitToMark(set);
  const standing = judgeSet(set, members);
  const publicUrl = runtime.settings.url;
  const url = publicUrl + changeSetPath(set.id);
  const told = withEarlierApplies(found);
  const findings = await highFindingsOf(runtime, told.members, LISTED_FINDINGS);
  const firstErrors = await firstErrorsOf(runtime.db, members);
  await runtime.db.transaction(async (tx) => {
    await tx.update(changeSets).set({ publishedStamp: stamp }).where(eq(changeSets.id, set.id));
    if (!repository || !commit) return;
    // A pull request that never had a plan needs its status, but no comment.
    const silent = pullRequest === null || (members.length === 0 && standing.green && set.publishedStamp === null);
    await wantPublished(tx, {
      subject: subjectOf(set),
      repository,
      pullRequest,
      commit,
      url,
      state: stateOf(standing),
      description: descriptionOf(told, standing),
      comment: silent ? null : commentOf(told, standing, { findings, firstErrors, publicUrl, url }),
    });
  });
}

export async function publishChanged(runtime: Runtime, covered: SQL): Promise<void> {
  const { db } = runtime;
  const stamp = stampOf(await lastChangeOfRights(runtime));
  const mayStillChange = sql`(${changeSets.updatedAt} > now() - interval '1 day' or exists (
    select from plans where change_set_id = change_sets.id and member
      and (plans.updated_at > now() - interval '1 day' or (closed_at is null and apply_state is distinct from 'applied'))))`;
  const changed = await db
    .select({ set: changeSets, stamp })
    .from(changeSets)
    .where(
      and(
        covered,
        isNull(changeSets.succeededBy),
        mayStillChange,
        sql`${changeSets.publishedStamp} is distinct from ${stamp}`,
      ),
    )
    .orderBy(desc(changeSets.updatedAt))
    .limit(SETS_PER_PASS);
  if (changed.length === 0) return;
  // The stamps were read first, so a change made meanwhile is met on the next pass.
  const sets = await withMembers(
    db,
    runtime,
    changed.map(({ set }) => set),
  );
  for (const [index, found] of sets.entries()) await publishSet(runtime, found, changed[index]?.stamp ?? "");
  runtime.jobs.wake("forges");
}
