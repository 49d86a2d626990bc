import * as z from "zod";
import type { Driver } from "./driver";
import { ForgeError, isRefusal, unlessMissing } from "./errors";
import { fromPull, isOwnBranch, issueComment, type Pull, pull, repositoryPath, user, writes } from "./github-style";
import { allPages } from "./http";
import type { PullRequest } from "./model";

const refs = z.object({ ref: z.string(), object: z.object({ sha: z.string() }) }).array();

export const gitea: Driver = {
  descriptionLimit: 255,
  commentLimit: 65_536,

  endpoint: (root, token) => ({ api: `${root}/api/v1`, headers: { authorization: `Bearer ${token}` } }),

  async account(call) {
    try {
      return (await call("GET", "/user", user)).login;
    } catch (error) {
      if (!isRefusal(error, 403)) throw error;
      // The scopes that publishing needs do not include the token's own account.
      await call("GET", "/repos/search", z.object({ ok: z.literal(true) }), { query: { limit: 1 } });
      return null;
    }
  },

  repository(call, path) {
    const repo = repositoryPath(path);

    /** Once it is closed, Gitea's `head` goes on following the branch, or loses its name along with it. */
    async function settled(given: Pull): Promise<PullRequest> {
      if (given.state === "open") return fromPull(given);
      const ref = `refs/pull/${given.number}/head`;
      const found = await unlessMissing(call("GET", `${repo}/git/${ref}`, refs));
      const sha = found?.find((candidate) => candidate.ref === ref)?.object.sha ?? given.head.sha;
      return fromPull({ ...given, head: { sha, ref: given.head.label || given.head.ref } });
    }

    function lacks(commit: string): Promise<boolean> {
      return call("GET", `${repo}/git/commits/${commit}`, z.object({})).then(
        () => false,
        (error: unknown) => isRefusal(error, 404, 422),
      );
    }

    const shared = writes(call, repo);
    return {
      ...shared,
      async postStatus(status) {
        try {
          await shared.postStatus(status);
        } catch (error) {
          // Gitea answers 500 for a commit that it does not have.
          if (!isRefusal(error, 500) || !(await lacks(status.commit))) throw error;
          throw new ForgeError(
            `The repository has no commit ${status.commit.slice(0, 8)}. Push it, or check --commit.`,
            404,
          );
        }
      },
      async pullRequest(number) {
        const found = await unlessMissing(call("GET", `${repo}/pulls/${number}`, pull));
        return found && settled(found);
      },
      async openPullRequests(branch) {
        const list = (page: number): Promise<Pull[]> =>
          call("GET", `${repo}/pulls`, pull.array(), { query: { state: "open", page, limit: 50 } });
        // An admin can make pages smaller than asked for, so only an empty one is the last.
        const found = (await unlessMissing(allPages(list, 1))) ?? [];
        return found.filter((candidate) => isOwnBranch(candidate, branch)).map(fromPull);
      },
      async mergedPullRequests(commit) {
        const found = await unlessMissing(call("GET", `${repo}/commits/${commit}/pull`, pull));
        return found ? [await settled(found)] : [];
      },
      comments: (number) => call("GET", `${repo}/issues/${number}/comments`, issueComment.array()),
    };
  },
};
