import * as z from "zod";
import type { Driver } from "./driver";
import { ForgeError, unlessMissing } from "./errors";
import { anyId } from "./http";
import { type PullRequest, STATUS_NAME, type Status, type StatusState } from "./model";

const ANONYMOUS = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa";
/** The first comment of a thread. */
const FIRST = 1;

/** Never `notApplicable`, which lifts the policy. */
const STATES: Record<StatusState, string> = {
  pending: "pending",
  success: "succeeded",
  failure: "failed",
  withdrawn: "pending",
};

const commitRef = z.object({ commitId: z.string() }).nullish();

const pull = z.object({
  pullRequestId: z.int(),
  status: z.string(),
  title: z.string(),
  sourceRefName: z.string(),
  targetRefName: z.string(),
  lastMergeSourceCommit: commitRef,
  lastMergeCommit: commitRef,
  createdBy: z
    .object({ id: z.string(), uniqueName: z.string().nullish(), displayName: z.string().nullish() })
    .nullish(),
  forkSource: z.unknown().optional(),
});

const written = z.object({ id: anyId });
const iteration = z.object({ id: z.int(), sourceRefCommit: commitRef });
const thread = written.extend({
  isDeleted: z.boolean().optional(),
  comments: z.object({ content: z.string().nullish(), isDeleted: z.boolean().optional() }).array(),
});

function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.object({ value: item.array() }).transform(({ value }) => value);
}

function isStanding({ isDeleted, comments: [first] }: z.infer<typeof thread>): boolean {
  return !isDeleted && first !== undefined && !first.isDeleted;
}

function fromPull(given: z.infer<typeof pull>, repositoryUrl: string): PullRequest {
  const { status, createdBy } = given;
  const branch = (ref: string): string => ref.replace(/^refs\/heads\//, "");
  return {
    number: given.pullRequestId,
    state: status === "completed" ? "merged" : status === "abandoned" ? "closed" : "open",
    title: given.title,
    branch: branch(given.sourceRefName),
    targetBranch: branch(given.targetRefName),
    headCommit: given.lastMergeSourceCommit?.commitId ?? "",
    // Until then it is a trial merge.
    mergeCommit: status === "completed" ? (given.lastMergeCommit?.commitId ?? null) : null,
    author: createdBy
      ? { id: createdBy.id, login: createdBy.uniqueName ?? createdBy.displayName ?? createdBy.id }
      : null,
    url: `${repositoryUrl}/pullrequest/${given.pullRequestId}`,
  };
}

export const azureDevOps: Driver = {
  descriptionLimit: 255,
  commentLimit: 150_000,
  statusOnPullRequest: true,

  endpoint: (root, token) => ({
    api: root,
    headers: {
      authorization: `Basic ${Buffer.from(`:${token}`).toString("base64")}`,
      "x-tfs-fedauthredirect": "Suppress",
    },
    query: { "api-version": "7.1" },
  }),

  async account(call) {
    const data = z.object({
      authenticatedUser: z.object({ id: z.string(), providerDisplayName: z.string().nullish() }),
    });
    const query = { "api-version": "7.1-preview" };
    const { authenticatedUser } = await call("GET", "/_apis/connectionData", data, { query });
    // An organization with public projects takes a bad token for a visitor.
    if (authenticatedUser.id === ANONYMOUS) throw new ForgeError("The token is wrong or has expired. Replace it.", 401);
    return authenticatedUser.providerDisplayName ?? null;
  },

  repository(call, path, url) {
    const encoded = path.map(encodeURIComponent);
    const name = encoded.slice(-1);
    // An address leaves out a project that is named like its repository.
    const project = path.length > 2 ? encoded.slice(0, -2) : name;
    const repo = `/${project.join("/")}/_apis/git/repositories/${name[0]}`;
    const request = (number: number): string => `${repo}/pullRequests/${number}`;

    async function iterationOf(number: number, { commit, state }: Status): Promise<number> {
      const all = await call("GET", `${request(number)}/iterations`, listOf(iteration));
      const planned = all.filter(({ sourceRefCommit }) => sourceRefCommit?.commitId === commit);
      // Only green must wait for its commit: anything else has an earlier green to replace.
      const usable = planned.length > 0 || state === "success" ? planned : all;
      if (usable.length > 0) return Math.max(...usable.map(({ id }) => id));
      throw new ForgeError(`Commit ${commit.slice(0, 8)} is not one that was pushed to pull request ${number}.`, 404);
    }

    return {
      async pullRequest(number) {
        const found = await unlessMissing(call("GET", request(number), pull));
        return found && fromPull(found, url);
      },
      async openPullRequests(branch) {
        const query = { "searchCriteria.status": "active", "searchCriteria.sourceRefName": `refs/heads/${branch}` };
        const found = await unlessMissing(call("GET", `${repo}/pullRequests`, listOf(pull), { query }));
        return (found ?? []).filter(({ forkSource }) => !forkSource).map((one) => fromPull(one, url));
      },
      async mergedPullRequests(commit) {
        const body = { queries: ["lastMergeCommit", "commit"].map((type) => ({ type, items: [commit] })) };
        const answer = z.object({ results: z.record(z.string(), pull.array()).array() });
        const found = await unlessMissing(call("POST", `${repo}/pullRequestQuery`, answer, { body }));
        const pulls = found?.results.flatMap((result) => result[commit] ?? []) ?? [];
        return pulls.map((one) => fromPull(one, url)).filter(({ state }) => state === "merged");
      },
      async postStatus(status) {
        const { commit, pullRequest, state, description } = status;
        const body = { context: { name: STATUS_NAME }, state: STATES[state], description, targetUrl: status.url };
        if (pullRequest === null) await call("POST", `${repo}/commits/${commit}/statuses`, written, { body });
        else {
          const iterationId = await iterationOf(pullRequest, status);
          await call("POST", `${request(pullRequest)}/statuses`, written, { body: { ...body, iterationId } });
        }
      },
      async comments(number) {
        const threads = await call("GET", `${request(number)}/threads`, listOf(thread));
        return threads.filter(isStanding).map(({ id, comments }) => ({ id, body: comments[0]?.content ?? "" }));
      },
      async addComment(number, content) {
        // An active thread would block the merge where comments must be resolved.
        const body = { status: "closed", comments: [{ parentCommentId: 0, commentType: "text", content }] };
        return (await call("POST", `${request(number)}/threads`, written, { body })).id;
      },
      async editComment(number, { id, body }) {
        const address = `${request(number)}/threads/${encodeURIComponent(id)}`;
        // A deleted comment is only marked so.
        const found = await unlessMissing(call("GET", address, thread));
        if (!found || !isStanding(found)) return false;
        await call("PATCH", `${address}/comments/${FIRST}`, written, { body: { content: body } });
        return true;
      },
    };
  },
};
