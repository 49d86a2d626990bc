import * as z from "zod";
import type { Driver } from "./driver";
import { ForgeError, isRefusal, unlessMissing } from "./errors";
import { allPages, anyId } from "./http";
import { type PullRequest, STATUS_NAME, type Status, type StatusState } from "./model";

const PAGE = 100;

/** Never `running`, which cannot go back to `pending`. */
const STATES: Record<StatusState, string> = {
  pending: "pending",
  success: "success",
  failure: "failed",
  withdrawn: "canceled",
};

const pipeline = z.object({ id: z.int(), project_id: z.int().optional(), sha: z.string(), ref: z.string() });
type Pipeline = z.infer<typeof pipeline>;

const mergeRequest = z.object({
  iid: z.int(),
  state: z.string(),
  title: z.string(),
  web_url: z.url({ protocol: /^https?$/ }),
  sha: z.string().nullable(),
  merge_commit_sha: z.string().nullish(),
  squash_commit_sha: z.string().nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.int().nullish(),
  target_project_id: z.int().nullish(),
  author: z.object({ id: anyId, username: z.string() }).nullish(),
  head_pipeline: pipeline.nullish(),
});
type MergeRequest = z.infer<typeof mergeRequest>;

const written = z.object({ id: anyId });
const note = written.extend({ body: z.string() });

function fromMergeRequest(given: MergeRequest): PullRequest {
  // `locked` is the moment during which it is being merged.
  const state = given.state === "merged" || given.state === "closed" ? given.state : "open";
  return {
    number: given.iid,
    state,
    title: given.title,
    branch: given.source_branch,
    targetBranch: given.target_branch,
    headCommit: given.sha ?? "",
    // A fast-forward makes no commit of its own.
    mergeCommit: state === "merged" ? (given.merge_commit_sha ?? given.squash_commit_sha ?? given.sha) : null,
    author: given.author ? { id: given.author.id, login: given.author.username } : null,
    url: given.web_url,
  };
}

/** A line that starts with a slash would run as a quick action, with the token's rights. */
function withoutQuickActions(body: string): string {
  return body.replaceAll("\r", "").replace(/^\//gm, "\\/");
}

export const gitlab: Driver = {
  descriptionLimit: 255,
  // Half of the limit, so that escaping every line cannot pass it.
  commentLimit: 500_000,

  endpoint: (root, token) => ({ api: `${root}/api/v4`, headers: { authorization: `Bearer ${token}` } }),

  async account(call) {
    const { username } = await call("GET", "/user", z.object({ username: z.string() }));
    const scopes = z.object({ scopes: z.string().array().nullish() });
    const token = await call("GET", "/personal_access_tokens/self", scopes).catch((error: unknown) => {
      // Other kinds of token cannot be asked.
      if (isRefusal(error, 400, 401, 403, 404)) return null;
      throw error;
    });
    if (token?.scopes?.some((scope) => scope.startsWith("read_")) && !token.scopes.includes("api")) {
      throw new ForgeError("The token can read but not publish. Make one with the scope api.", 403);
    }
    return username;
  },

  repository(call, path) {
    const project = `/projects/${encodeURIComponent(path.join("/"))}`;
    const notes = (number: number): string => `${project}/merge_requests/${number}/notes`;
    const read = (number: number): Promise<MergeRequest | null> =>
      unlessMissing(call("GET", `${project}/merge_requests/${number}`, mergeRequest));
    const projectOf = (id: number | null | undefined): string => (id ? `/projects/${id}` : project);

    /** A merged results pipeline runs on a trial merge, of which the commit is a parent. */
    async function ranOn({ sha, ref, project_id }: Pipeline, commit: string): Promise<boolean> {
      if (sha === commit) return true;
      if (!/^refs\/merge-requests\/\d+\/(merge|train)$/.test(ref)) return false;
      const address = `${projectOf(project_id)}/repository/commits/${encodeURIComponent(sha)}`;
      const trial = await call("GET", address, z.object({ parent_ids: z.string().array() }));
      return trial.parent_ids.includes(commit);
    }

    /** Left to itself, GitLab may make a pipeline for the status, which then hides the real one, failed or not. */
    async function placeOf({ commit, pullRequest }: Status): Promise<{ path: string; fields: object }> {
      const request = pullRequest === null ? null : await read(pullRequest);
      const head = request?.head_pipeline;
      if (head && (await ranOn(head, commit))) {
        const fields = { pipeline_id: head.id, ref: head.ref };
        return { path: `${projectOf(head.project_id)}/statuses/${encodeURIComponent(head.sha)}`, fields };
      }
      const fields =
        request?.sha === commit && request.state !== "merged" && !head ? { ref: request.source_branch } : {};
      return { path: `${project}/statuses/${commit}`, fields };
    }

    return {
      async pullRequest(number) {
        const found = await read(number);
        return found && fromMergeRequest(found);
      },
      async openPullRequests(branch) {
        const query = { state: "opened", source_branch: branch, per_page: PAGE };
        const found = await unlessMissing(call("GET", `${project}/merge_requests`, mergeRequest.array(), { query }));
        return (found ?? []).filter((one) => one.source_project_id === one.target_project_id).map(fromMergeRequest);
      },
      async mergedPullRequests(commit) {
        const address = `${project}/repository/commits/${commit}/merge_requests`;
        const found = await unlessMissing(call("GET", address, mergeRequest.array(), { query: { per_page: PAGE } }));
        return (found ?? []).map(fromMergeRequest).filter(({ state }) => state === "merged");
      },
      async postStatus(status) {
        const { path: address, fields } = await placeOf(status);
        const { state, description, url } = status;
        const body = { ...fields, name: STATUS_NAME, state: STATES[state], description, target_url: url };
        try {
          await call("POST", address, written, { body });
        } catch (error) {
          // It is pending already, and keeps its first description.
          if (state === "pending" && isRefusal(error, 400) && /Cannot transition status/.test(error.message)) return;
          throw error;
        }
      },
      comments: (number) =>
        allPages(
          (page) => call("GET", notes(number), note.array(), { query: { sort: "asc", page, per_page: PAGE } }),
          PAGE,
        ),
      async addComment(number, body) {
        return (await call("POST", notes(number), written, { body: { body: withoutQuickActions(body) } })).id;
      },
      async editComment(number, { id, body }) {
        const address = `${notes(number)}/${encodeURIComponent(id)}`;
        return (
          (await unlessMissing(call("PUT", address, written, { body: { body: withoutQuickActions(body) } }))) !== null
        );
      },
    };
  },
};
