/** GitLab under a path, with a subgroup. Statuses follow its `CreateCommitStatusService`. */
import assert from "node:assert";
import * as z from "zod";
import {
  type Answer,
  headOf,
  heldTo,
  type Imitation,
  NOT_FOUND,
  type Pull,
  pageOf,
  type Route,
  schemasOf,
  type World,
} from "./stand-in";

const types = schemasOf("gitlab");
const api = (path: string): RegExp => new RegExp(`^/gitlab/api/v4${path}$`);
const project = (path: string): RegExp => api(`/projects/(?:acme%2Fplatform%2Finfra|1)${path}`);

const newStatus = z.strictObject({
  state: z.enum(["pending", "success", "failed", "canceled"]),
  name: z.literal("statehouse"),
  description: z.string().max(255),
  target_url: z.url().max(255),
  ref: z.string().optional(),
  pipeline_id: z.int().optional(),
});

function listed(world: World, pull: Pull): object {
  return heldTo(types.MergeRequestSchema, {
    id: 9000 + pull.number,
    iid: pull.number,
    state: pull.state === "open" ? "opened" : pull.state,
    title: "Add a tag",
    web_url: `${world.url}/acme/platform/infra/-/merge_requests/${pull.number}`,
    sha: headOf(pull),
    merge_commit_sha: pull.mergeCommit ?? null,
    squash_commit_sha: null,
    source_branch: pull.branch,
    target_branch: "main",
    source_project_id: pull.fork ? 2 : 1,
    target_project_id: 1,
    author: { id: 42, username: "dev" },
  });
}

function noteOf(body: string): string {
  assert(body.length <= 1_000_000, "note is too long");
  assert(!/^\/\w/m.test(body.replaceAll("\r", "")), "a quick action ran");
  return body;
}

function postStatus({ pulls, statuses }: World, commit: string, given: unknown): Answer {
  const { state, description, target_url, ref, pipeline_id } = newStatus.parse(given);
  const pipeline = pulls.find(
    ({ pipeline }) =>
      pipeline?.sha === commit &&
      (ref ?? pipeline.ref) === pipeline.ref &&
      (pipeline_id ?? pipeline.id) === pipeline.id,
  )?.pipeline?.id;
  const hides = pulls.some((pull) => headOf(pull) === commit && pull.pipeline?.parents?.includes(commit));
  assert(pipeline || !hides, "a new pipeline hid the merge request's own");
  const last = statuses.findLast((status) => status.commit === commit && status.pipeline === pipeline);
  if (last?.state === "pending" && state === "pending") {
    return [
      400,
      {
        message:
          'Cannot transition status via :enqueue from :pending (Reason(s): Status cannot transition via "enqueue")',
      },
    ];
  }
  return [
    201,
    heldTo(types.CommitStatusSchema, { id: statuses.push({ commit, state, description, url: target_url, pipeline }) }),
  ];
}

function routes(world: World): Route[] {
  const { pulls, comments } = world;
  const shown = ({ id, body }: World["comments"][number]): object => heldTo(types.NoteSchema, { id, body });
  const list = (found: Pull[]): Answer => [200, found.map((pull) => listed(world, pull))];
  return [
    ["GET", api("/user"), () => [200, heldTo(types.SimpleUserSchema, { id: 7, username: "bot" })]],
    [
      "GET",
      api("/personal_access_tokens/self"),
      () => [200, heldTo(types.PersonalAccessTokenSchema, { scopes: ["api"] })],
    ],
    [
      "GET",
      project("/merge_requests"),
      ({ query }) =>
        list(
          pulls.filter(
            ({ state, branch }) => `${state}ed` === query.get("state") && branch === query.get("source_branch"),
          ),
        ),
    ],
    [
      "GET",
      project("/merge_requests/(\\d+)"),
      (_, number) => {
        const pull = pulls[Number(number) - 1];
        if (!pull) return NOT_FOUND;
        const head = pull.pipeline && {
          id: pull.pipeline.id,
          sha: pull.pipeline.sha,
          ref: pull.pipeline.ref,
          project_id: 1,
        };
        return [200, heldTo(types.ExpandedMergeRequestSchema, { ...listed(world, pull), head_pipeline: head ?? null })];
      },
    ],
    [
      "GET",
      project("/repository/commits/(\\w+)"),
      (_, id) => {
        const parents = pulls.find(({ pipeline }) => pipeline?.sha === id)?.pipeline?.parents;
        return parents ? [200, heldTo(types.CommitSchema, { id, parent_ids: parents })] : NOT_FOUND;
      },
    ],
    [
      "GET",
      project("/repository/commits/(\\w+)/merge_requests"),
      (_, sha) => list(pulls.filter(({ pushes, mergeCommit }) => [...pushes, mergeCommit].includes(sha))),
    ],
    ["POST", project("/statuses/(\\w+)"), ({ body }, commit) => postStatus(world, commit, body)],
    [
      "GET",
      project("/merge_requests/(\\d+)/notes"),
      ({ query }, number) => [
        200,
        pageOf(
          comments.filter(({ pull, deleted }) => pull === Number(number) && !deleted),
          query,
        ).map(shown),
      ],
    ],
    [
      "POST",
      project("/merge_requests/(\\d+)/notes"),
      ({ body }, number) => {
        comments.push({ id: comments.length + 1, pull: Number(number), body: noteOf(body.body) });
        return [201, shown(comments.at(-1)!)];
      },
    ],
    [
      "PUT",
      project("/merge_requests/(\\d+)/notes/(\\d+)"),
      ({ body }, number, id) => {
        const comment = comments[Number(id) - 1];
        if (comment?.pull !== Number(number) || comment.deleted) return NOT_FOUND;
        return [200, shown(Object.assign(comment, { body: noteOf(body.body) }))];
      },
    ],
  ];
}

export const gitlab: Imitation = {
  kind: "gitlab",
  paths: ["/gitlab", "/acme/platform/infra"],
  states: ["pending", "success", "failed"],
  refusal: ({ headers }, { token }) =>
    headers.authorization === `Bearer ${token}` ? undefined : [401, { message: "401 Unauthorized" }],
  routes,
};
