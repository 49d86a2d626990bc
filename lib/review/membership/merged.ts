/** After a merge the pipeline plans the target branch, and those plans belong with the pull request's approvals. */
import { and, desc, eq, isNotNull, isNull, or, sql } from "drizzle-orm";
import { cached } from "@/lib/platform/runtime/cache";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isForgeError } from "@/lib/review/forges/clients/errors";
import type { PullRequest } from "@/lib/review/forges/clients/model";
import { mergedPullRequestOf } from "@/lib/review/forges/pull-requests";
import { inRepository } from "./enter";
import type { SetOrigin } from "./origin";
import { changeSets } from "./tables";

/** The plans of one submit ask once. */
function askForge(runtime: Runtime, repository: string, commit: string): Promise<PullRequest | null> {
  return cached(runtime, `merge ${repository} ${commit}`, async () => ({
    value: await mergedPullRequestOf(runtime, repository, commit),
    size: 1,
  }));
}

/** Without the forge's answer the plans form a set of their own, which needs approval like any other. */
export async function findMergedSet(
  runtime: Runtime,
  origin: SetOrigin<string>,
): Promise<{ id?: string; unanswered?: true }> {
  const { db } = runtime;
  const { repository, commit } = origin;
  if (!repository || !commit || origin.pullRequest !== null) return {};
  const ofRepository = and(inRepository(origin.repositoryKey), isNull(changeSets.closedAt));
  const [known] = await db
    .select({ id: changeSets.id })
    .from(changeSets)
    .where(and(ofRepository, eq(changeSets.mergeCommit, commit)))
    .orderBy(desc(changeSets.updatedAt));
  if (known) return known;
  const pull = await askForge(runtime, repository, commit).catch((error: unknown) => {
    if (!isForgeError(error)) throw error;
    runtime.log.warn(`Could not ask which pull request a commit came from. ${error.message}`);
    return "unanswered" as const;
  });
  if (pull === "unanswered") return { unanswered: true };
  if (!pull || pull.mergeCommit !== commit) return {};
  const ofBranch = and(isNull(changeSets.pullRequest), eq(changeSets.commit, pull.headCommit));
  const [set] = await db
    .select({ id: changeSets.id })
    .from(changeSets)
    .where(and(ofRepository, or(eq(changeSets.pullRequest, pull.number), ofBranch)))
    .orderBy(desc(isNotNull(changeSets.pullRequest)), desc(changeSets.updatedAt));
  if (!set) return {};
  await db
    .update(changeSets)
    .set({ merged: true, mergeCommit: commit, pullRequest: pull.number, updatedAt: sql`clock_timestamp()` })
    .where(eq(changeSets.id, set.id));
  return set;
}
