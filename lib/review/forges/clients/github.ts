import type { Driver } from "./driver";
import { isRefusal, unlessMissing } from "./errors";
import { fromPull, isOwnBranch, issueComment, pull, repositoryPath, user, writes } from "./github-style";
import { allPages } from "./http";

const PAGE = 100;

function apiOf(root: string): string {
  const { host } = new URL(root);
  return host === "github.com" || host.endsWith(".ghe.com") ? `https://api.${host}` : `${root}/api/v3`;
}

export const github: Driver = {
  descriptionLimit: 140,
  commentLimit: 65_536,
  statusLimit: 1000,

  endpoint: (root, token) => ({
    api: apiOf(root),
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/vnd.github+json",
      // The next version drops merge_commit_sha.
      "x-github-api-version": "2022-11-28",
    },
  }),

  account: async (call) => (await call("GET", "/user", user)).login,

  repository(call, path) {
    const repo = repositoryPath(path);
    return {
      ...writes(call, repo),
      async pullRequest(number) {
        const found = await unlessMissing(call("GET", `${repo}/pulls/${number}`, pull));
        return found && fromPull(found);
      },
      async openPullRequests(branch) {
        const query = { state: "open", head: `${path[0]}:${branch}`, per_page: PAGE };
        const found = (await unlessMissing(call("GET", `${repo}/pulls`, pull.array(), { query }))) ?? [];
        return found.filter((candidate) => isOwnBranch(candidate, branch)).map(fromPull);
      },
      async mergedPullRequests(commit) {
        try {
          const found = await call("GET", `${repo}/commits/${commit}/pulls`, pull.array(), {
            query: { per_page: PAGE },
          });
          // A fork is also told of its parent's pull requests.
          const own = found.filter(({ html_url }) =>
            html_url.toLowerCase().includes(`/${path.join("/").toLowerCase()}/pull/`),
          );
          return own.map(fromPull).filter(({ state }) => state === "merged");
        } catch (error) {
          if (isRefusal(error, 404, 422)) return [];
          throw error;
        }
      },
      comments: (number) =>
        allPages(
          (page) =>
            call("GET", `${repo}/issues/${number}/comments`, issueComment.array(), { query: { page, per_page: PAGE } }),
          PAGE,
        ),
    };
  },
};
