/** Asks the forge what has become of each open set's pull request. */
import { and, asc, eq, isNotNull, isNull, not, or, type SQL, sql } from "drizzle-orm";
import { recordAudit } from "@/lib/access/audit/record";
import { locateRepository } from "@/lib/core/repository/locate";
import { among } from "@/lib/platform/db/columns";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isForgeError } from "@/lib/review/forges/clients/errors";
import type { PullRequest } from "@/lib/review/forges/clients/model";
import { allForges } from "@/lib/review/forges/locate";
import { openPullRequestOf, readPullRequest } from "@/lib/review/forges/pull-requests";
import { lockSet, updateSet } from "@/lib/review/membership/enter";
import { type ChangeSetRow, changeSets } from "@/lib/review/membership/tables";
import { closeMembers } from "./leave";
import { loadChangeSet } from "./store";
import { aboutSet } from "./titles";

const SETS_PER_PASS = 20;

/** The sets whose repositories a connected forge covers. Undefined if there are none. */
export async function onAForge({ db }: Runtime): Promise<SQL | undefined> {
  const forges = await allForges(db);
  if (forges.length === 0) return undefined;
  const rows = await db.selectDistinct({ repository: changeSets.repository }).from(changeSets);
  const covered = rows.flatMap(({ repository }) =>
    repository && locateRepository(forges, repository) ? repository : [],
  );
  return covered.length > 0 ? among(changeSets.repository, covered) : undefined;
}

const { checkedAt, updatedAt } = changeSets;
/** A quiet pull request is asked about less and less often, which keeps hundreds of them within a forge's limits. */
const pause = sql`least(greatest((now() - ${updatedAt}) / 10, interval '5 seconds'), interval '30 minutes')`;
const isDue = and(
  isNull(changeSets.closedAt),
  not(changeSets.merged),
  isNull(changeSets.succeededBy),
  or(isNotNull(changeSets.pullRequest), sql`${updatedAt} > now() - interval '7 days'`),
  or(isNull(checkedAt), sql`${checkedAt} < now() - ${pause}`),
);

async function pullRequestOf(runtime: Runtime, set: ChangeSetRow): Promise<PullRequest | null> {
  const { repository, pullRequest, ref, commit } = set;
  if (!repository) return null;
  if (pullRequest !== null) return readPullRequest(runtime, repository, pullRequest);
  const ofBranch = await openPullRequestOf(runtime, repository, ref);
  return ofBranch?.headCommit === commit ? ofBranch : null;
}

function record(runtime: Runtime, asked: ChangeSetRow, pull: PullRequest | null): Promise<void> {
  return runtime.db.transaction(async (tx) => {
    const set = await lockSet(tx, asked.id);
    // The answer may be from before that submit's push.
    if (set.begunAt.getTime() !== asked.begunAt.getTime()) return;
    await tx.update(changeSets).set({ checkedAt: sql`now()` }).where(eq(changeSets.id, set.id));
    if (!pull || (pull.state === "open" && pull.headCommit === set.headCommit)) return;
    const { number: pullRequest, headCommit, mergeCommit, state } = pull;
    const ending = state === "closed" ? { closedAt: sql`now()` } : { merged: state === "merged", mergeCommit };
    await updateSet(tx, set.id, { pullRequest, headCommit, ...ending });
    if (state !== "closed") return;
    const members = (await loadChangeSet(tx, runtime, set.id))?.members ?? [];
    await recordAudit(tx, systemContext(runtime), [
      ...(await closeMembers(tx, members, "pull-request")),
      { ...aboutSet(set), action: "plan.close-set", phrase: "closed {subject}, since its pull request was closed" },
    ]);
  });
}

export async function followPullRequests(runtime: Runtime, covered: SQL): Promise<void> {
  const due = await runtime.db
    .select()
    .from(changeSets)
    .where(and(covered, isDue))
    .orderBy(sql`${checkedAt} nulls first`, asc(updatedAt))
    .limit(SETS_PER_PASS);
  for (const set of due) {
    runtime.stopping.throwIfAborted();
    // Publishing reports a forge's faults, on the set's page and in the settings.
    const pull = await pullRequestOf(runtime, set).catch((error: unknown) => {
      if (isForgeError(error)) return null;
      throw error;
    });
    await record(runtime, set, pull);
  }
}
