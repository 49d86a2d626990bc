/**
 * Asks the forge, so never call these in a transaction. Each gives null if no connection covers the repository, or if
 * the forge shows the token no such pull request: that does not mean closed. Any other failure is a `ForgeError`.
 */
import { locateRepository } from "@/lib/core/repository/locate";
import { storable } from "@/lib/platform/db/columns";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { PullRequest, RepositoryClient } from "./clients/model";
import { allForges } from "./locate";
import { openRepository } from "./open";

export function isCommitHash(text: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(text);
}

async function ask(
  runtime: Runtime,
  repository: string,
  question: (client: RepositoryClient) => Promise<PullRequest | null | undefined>,
): Promise<PullRequest | null> {
  const located = locateRepository(await allForges(runtime.db), repository);
  const found = located && (await question(openRepository(runtime, located).client));
  return found ? { ...found, title: storable(found.title) } : null;
}

export function readPullRequest(runtime: Runtime, repository: string, number: number): Promise<PullRequest | null> {
  return ask(runtime, repository, (client) => client.pullRequest(number));
}

/** The oldest, if the branch is proposed to several targets, so that the answer stays the same. */
export function openPullRequestOf(runtime: Runtime, repository: string, branch: string): Promise<PullRequest | null> {
  return ask(runtime, repository, async (client) => {
    const found = await client.openPullRequests(branch.replace(/^refs\/heads\//, ""));
    return found.sort((a, b) => a.number - b.number)[0];
  });
}

/** Whether an open one is from the repository's own branch. */
export async function isOfOwnBranch(runtime: Runtime, repository: string, pull: PullRequest): Promise<boolean> {
  const own = await ask(runtime, repository, async (client) =>
    (await client.openPullRequests(pull.branch)).find(({ number }) => number === pull.number),
  );
  return own !== null;
}

/** The one whose merge made the commit, or else the first that brought it in. */
export function mergedPullRequestOf(runtime: Runtime, repository: string, commit: string): Promise<PullRequest | null> {
  const hash = commit.toLowerCase();
  return ask(runtime, repository, async (client) => {
    const found = isCommitHash(hash) ? await client.mergedPullRequests(hash) : [];
    return found.find(({ mergeCommit }) => mergeCommit === hash) ?? found.sort((a, b) => a.number - b.number)[0];
  });
}
