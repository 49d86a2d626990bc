/**
 * Asks the forge who opened the pull request that a CI job ran for. Which one that is follows from what the CI service
 * signed, or a job could pass its change off as anyone's. Never call it in a transaction.
 */
import { readHandle } from "@/lib/core/people/handles";
import type { CiJob } from "@/lib/core/permissions/access";
import { pullRequestNumber } from "@/lib/core/repository/pull-request";
import { ServiceError } from "@/lib/platform/process/errors";
import { cached } from "@/lib/platform/runtime/cache";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isForgeError } from "@/lib/review/forges/clients/errors";
import type { PullRequest } from "@/lib/review/forges/clients/model";
import {
  isOfOwnBranch,
  mergedPullRequestOf,
  openPullRequestOf,
  readPullRequest,
} from "@/lib/review/forges/pull-requests";

/** GitLab signs only the source branch, so there the number that the job names is held against that. */
async function proposedBy(runtime: Runtime, job: CiJob, named: number | null): Promise<PullRequest | null> {
  const signed = pullRequestNumber(job.ref);
  const number = signed ?? named;
  if (number === null) return openPullRequestOf(runtime, job.repository, job.ref);
  const pull = await readPullRequest(runtime, job.repository, number);
  if (!pull || (signed === null && job.ref !== `refs/heads/${pull.branch}`)) return null;
  // A branch's name outlives its pull request.
  if (pull.state !== "open") return signed !== null || pull.headCommit === job.commit ? pull : null;
  if (await isOfOwnBranch(runtime, job.repository, pull)) return pull;
  if (job.cause !== "proposal") return null;
  const message =
    "This pull request is from a fork, whose jobs cannot submit. Push the branch to the repository itself.";
  throw new ServiceError("forbidden", message, "fork");
}

async function pullRequestOf(runtime: Runtime, job: CiJob, named: number | null): Promise<PullRequest | null> {
  if (job.cause === "proposal") return proposedBy(runtime, job, named);
  const merged = await mergedPullRequestOf(runtime, job.repository, job.commit);
  if (merged?.mergeCommit === job.commit && (named ?? merged.number) === merged.number && job.cause === "ref")
    return merged;
  return proposedBy(runtime, job, named);
}

/** A handle. Undefined if no connected forge says, which leaves the job's own word, as with any token. */
export async function vouchedAuthorOf(runtime: Runtime, job: CiJob, named: number | null): Promise<string | undefined> {
  // The plans of one job ask once.
  const key = `author ${JSON.stringify([job, named])}`;
  const pull = await cached(runtime, key, async () => ({
    value: await pullRequestOf(runtime, job, named),
    size: 1,
  })).catch((error: unknown) => {
    if (!isForgeError(error)) throw error;
    runtime.log.warn(`Could not ask who opened a pull request. ${error.message}`);
    return null;
  });
  return pull?.author ? readHandle(`${new URL(job.repository).host}/${pull.author.login}`) : undefined;
}
