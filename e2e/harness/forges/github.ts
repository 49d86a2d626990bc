/** GitHub Enterprise Server, held to GitHub's OpenAPI description. */
import assert from "node:assert";
import type * as z from "zod";
import {
  type Answer,
  hash,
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

type Schema = z.core.JSONSchema.JSONSchema;
const operations = schemasOf<{ query: string[]; request?: Schema; response: Schema }>("github");
const REPO = "/repos/{owner}/{repo}";

function operation(name: string, answer: Route[2]): Route {
  const [method, path] = name.split(" ") as [string, string];
  const { query, request: takes, response: gives } = operations[name]!;
  const pattern = new RegExp(`^/api/v3${path.replace(REPO, "/repos/acme/infra").replace(/\{\w+\}/g, "([^/]+)")}$`);
  return [
    method,
    pattern,
    (request, ...groups) => {
      assert(request.headers["user-agent"], "GitHub needs a user agent");
      for (const key of request.query.keys()) assert(query.includes(key), `no such parameter: ${key}`);
      if (takes) heldTo(takes, request.body);
      const result = answer(request, ...groups);
      if (result[0] < 300) heldTo(gives, result[1]);
      return result;
    },
  ];
}

function listed(world: World, pull: Pull): object {
  const side = (ref: string, sha: string, id: number): object => ({ label: `acme:${ref}`, ref, sha, repo: { id } });
  return {
    id: 9000 + pull.number,
    number: pull.number,
    state: pull.state === "open" ? "open" : "closed",
    title: "Add a tag",
    body: null,
    html_url: `${world.url}/acme/infra/pull/${pull.number}`,
    merged_at: pull.state === "merged" ? "2026-01-01T00:00:00Z" : null,
    merge_commit_sha: pull.mergeCommit ?? hash("trial merge"),
    user: { id: 42, login: "dev" },
    head: side(pull.branch, headOf(pull), pull.fork ? 2 : 1),
    base: side("main", hash("main"), 1),
  };
}

function routes(world: World): Route[] {
  const { pulls, statuses, comments } = world;
  const shown = ({ id, body }: World["comments"][number]): object => ({
    id,
    body,
    html_url: `${world.url}/#${id}`,
    user: null,
  });
  const list = (found: Pull[]): Answer => [200, found.map((pull) => listed(world, pull))];
  return [
    operation("GET /user", () => [200, { id: 7, login: "bot", html_url: `${world.url}/bot` }]),
    operation(`GET ${REPO}/pulls`, ({ query }) =>
      list(pulls.filter(({ state, branch }) => state === query.get("state") && query.get("head") === `acme:${branch}`)),
    ),
    operation(`GET ${REPO}/pulls/{pull_number}`, (_, number) => {
      const pull = pulls[Number(number) - 1];
      return pull ? [200, { ...listed(world, pull), merged: pull.state === "merged" }] : NOT_FOUND;
    }),
    operation(`GET ${REPO}/commits/{commit_sha}/pulls`, (_, sha) => {
      const found = pulls.filter(({ pushes, mergeCommit }) => [...pushes, mergeCommit].includes(sha));
      return found.length > 0 ? list(found) : [422, { message: `No commit found for SHA: ${sha}` }];
    }),
    operation(`POST ${REPO}/statuses/{sha}`, ({ body }, commit) => {
      assert.equal(body.context, "statehouse");
      assert(body.description.length <= 140, "description is too long");
      assert(statuses.filter((status) => status.commit === commit).length < 1000, "too many statuses");
      return [
        201,
        {
          id: statuses.push({ commit, state: body.state, description: body.description, url: body.target_url }),
          ...body,
        },
      ];
    }),
    operation(`GET ${REPO}/issues/{issue_number}/comments`, ({ query }, number) => [
      200,
      pageOf(
        comments.filter(({ pull, deleted }) => pull === Number(number) && !deleted),
        query,
      ).map(shown),
    ]),
    operation(`POST ${REPO}/issues/{issue_number}/comments`, ({ body: { body } }, number) => {
      assert(body.length <= 65_536, "body is too long");
      comments.push({ id: comments.length + 1, pull: Number(number), body });
      return [201, shown(comments.at(-1)!)];
    }),
    operation(`PATCH ${REPO}/issues/comments/{comment_id}`, ({ body: { body } }, id) => {
      assert(body.length <= 65_536, "body is too long");
      const comment = comments[Number(id) - 1];
      return comment && !comment.deleted ? [200, shown(Object.assign(comment, { body }))] : NOT_FOUND;
    }),
  ];
}

export const github: Imitation = {
  kind: "github",
  paths: ["", "/acme/infra"],
  states: ["pending", "success", "failure"],
  refusal: ({ headers }, { token }) =>
    headers.authorization === `Bearer ${token}` ? undefined : [401, { message: "Bad credentials" }],
  routes,
};
