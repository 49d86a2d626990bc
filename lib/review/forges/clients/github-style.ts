/** What Gitea's API shares with GitHub's. */
import * as z from "zod";
import { unlessMissing } from "./errors";
import { anyId, type Call } from "./http";
import { type PullRequest, type RepositoryClient, STATUS_NAME } from "./model";

const side = z.object({
  ref: z.string(),
  label: z.string().nullish(),
  sha: z.string(),
  repo: z.object({ id: anyId }).nullish(),
});

export const pull = z.object({
  number: z.int(),
  state: z.string(),
  title: z.string(),
  html_url: z.url({ protocol: /^https?$/ }),
  merged: z.boolean().optional(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  user: z.object({ id: anyId, login: z.string() }).nullish(),
  head: side,
  base: side.partial(),
});
export type Pull = z.infer<typeof pull>;

export const issueComment = z.object({ id: anyId, body: z.string().default("") });
export const user = z.object({ login: z.string() });
const written = z.object({ id: anyId });

export function repositoryPath(path: string[]): string {
  return `/repos/${path.map(encodeURIComponent).join("/")}`;
}

export function isOwnBranch({ head, base }: Pull, branch: string): boolean {
  return head.ref === branch && head.repo?.id === base.repo?.id;
}

export function fromPull(given: Pull): PullRequest {
  // GitHub's lists have only the time.
  const merged = given.merged ?? Boolean(given.merged_at);
  return {
    number: given.number,
    state: merged ? "merged" : given.state === "open" ? "open" : "closed",
    title: given.title,
    branch: given.head.ref,
    targetBranch: given.base.ref ?? "",
    headCommit: given.head.sha,
    // Until then GitHub gives its trial merge.
    mergeCommit: merged ? (given.merge_commit_sha ?? null) : null,
    author: given.user ?? null,
    url: given.html_url,
  };
}

export function writes(call: Call, repo: string): Pick<RepositoryClient, "postStatus" | "addComment" | "editComment"> {
  return {
    async postStatus({ commit, state, description, url }) {
      // Gitea's gentler states, `warning` and `skipped`, would let the merge through.
      const body = {
        context: STATUS_NAME,
        state: state === "withdrawn" ? "pending" : state,
        description,
        target_url: url,
      };
      await call("POST", `${repo}/statuses/${commit}`, written, { body });
    },
    async addComment(number, body) {
      return (await call("POST", `${repo}/issues/${number}/comments`, written, { body: { body } })).id;
    },
    async editComment(_, { id, body }) {
      const path = `${repo}/issues/comments/${encodeURIComponent(id)}`;
      return (await unlessMissing(call("PATCH", path, written, { body: { body } }))) !== null;
    },
  };
}
