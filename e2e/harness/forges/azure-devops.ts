/** Azure DevOps, held to the types of Microsoft's client. */
import assert from "node:assert";
import {
  type Answer,
  hash,
  headOf,
  heldTo,
  type Imitation,
  NOT_FOUND,
  type Pull,
  type Request,
  type Route,
  schemasOf,
  type World,
} from "./stand-in";

const types = schemasOf("azure-devops");
const STATUSES = { open: "active", merged: "completed", closed: "abandoned" };
const repo = (path: string): RegExp => new RegExp(`^/acme/My%20Project/_apis/git/repositories/infra${path}$`, "i");
const list = (value: object[]): Answer => [200, { count: value.length, value }];

function shownPull(pull: Pull): object {
  return heldTo(types.GitPullRequest, {
    pullRequestId: pull.number,
    status: STATUSES[pull.state],
    title: "Add a tag",
    sourceRefName: `refs/heads/${pull.branch}`,
    targetRefName: "refs/heads/main",
    lastMergeSourceCommit: { commitId: headOf(pull) },
    lastMergeCommit: { commitId: pull.mergeCommit ?? hash("trial merge") },
    createdBy: { id: "42", uniqueName: "dev" },
    ...(pull.fork && { forkSource: { name: `refs/heads/${pull.branch}` } }),
  });
}

function shownThread({ id, body, deleted }: World["comments"][number]): object {
  const comment = deleted ? { id: 1, isDeleted: true } : { id: 1, content: body };
  return heldTo(types.GitPullRequestCommentThread, { id, comments: [comment] });
}

function routes({ pulls, statuses, comments }: World): Route[] {
  const onPull = (
    method: string,
    path: string,
    answer: (request: Request, pull: Pull, id: number) => Answer,
  ): Route => [
    method,
    repo(`/pullRequests/(\\d+)${path}`),
    (request, number, id) =>
      pulls[Number(number) - 1] ? answer(request, pulls[Number(number) - 1]!, Number(id)) : NOT_FOUND,
  ];
  const post = (commit: string | undefined, { context, state, description, targetUrl }: Request["body"]): Answer => {
    assert(commit, "no such iteration");
    assert.deepEqual(context, { name: "statehouse" });
    return [200, { id: statuses.push({ commit, state, description, url: targetUrl }) }];
  };
  return [
    [
      "GET",
      /^\/acme\/_apis\/connectionData$/,
      () => [200, heldTo(types.ConnectionData, { authenticatedUser: { id: "7", providerDisplayName: "bot" } })],
    ],
    [
      "GET",
      repo("/pullRequests"),
      ({ query }) => {
        const wanted = ({ state, branch }: Pull): boolean =>
          STATUSES[state] === query.get("searchCriteria.status") &&
          `refs/heads/${branch}` === query.get("searchCriteria.sourceRefName");
        return list(pulls.filter(wanted).map(shownPull));
      },
    ],
    [
      "POST",
      repo("/pullRequestQuery"),
      ({ body }) => {
        const results = body.queries.map((query: { type: string; items: [string] }) => {
          const [sha] = heldTo(types.GitPullRequestQueryInput, query).items;
          const found = pulls.filter((pull) =>
            query.type === "commit" ? pull.pushes.includes(sha) : pull.mergeCommit === sha,
          );
          return found.length > 0 ? { [sha]: found.map(shownPull) } : {};
        });
        return [200, { ...body, results }];
      },
    ],
    ["POST", repo("/commits/(\\w+)/statuses"), ({ body }, commit) => post(commit, heldTo(types.GitStatus, body))],
    onPull("GET", "", (_, pull) => [200, shownPull(pull)]),
    onPull("GET", "/iterations", (_, { pushes }) =>
      list(
        pushes.map((commitId, index) =>
          heldTo(types.GitPullRequestIteration, { id: index + 1, sourceRefCommit: { commitId } }),
        ),
      ),
    ),
    onPull("POST", "/statuses", ({ body }, { pushes }) =>
      post(pushes[body.iterationId - 1], heldTo(types.GitPullRequestStatus, body)),
    ),
    onPull("GET", "/threads", (_, { number }) => list(comments.filter(({ pull }) => pull === number).map(shownThread))),
    onPull("GET", "/threads/(\\d+)", (_, __, id) =>
      comments[id - 1] ? [200, shownThread(comments[id - 1]!)] : NOT_FOUND,
    ),
    onPull("POST", "/threads", ({ body }, { number }) => {
      assert.equal(
        heldTo(types.GitPullRequestCommentThread, body).status,
        "closed",
        "an active thread blocks the merge",
      );
      assert(body.comments[0].content.length <= 150_000, "comment is too long");
      comments.push({ id: comments.length + 1, pull: number, body: body.comments[0].content });
      return [200, shownThread(comments.at(-1)!)];
    }),
    onPull("PATCH", "/threads/(\\d+)/comments/1", ({ body }, _, id) => {
      assert(heldTo(types.Comment, body).content.length <= 150_000, "comment is too long");
      comments[id - 1]!.body = body.content;
      return [200, { id: 1, ...body }];
    }),
  ];
}

export const azureDevOps: Imitation = {
  kind: "azure-devops",
  paths: ["/acme", "/My%20Project/_git/infra"],
  states: ["pending", "succeeded", "failed"],
  refusal({ headers, query }, { token }) {
    assert.match(query.get("api-version") ?? "", /^7\.1/);
    return headers.authorization === `Basic ${btoa(`:${token}`)}` ? undefined : [203, "<html>Sign in</html>"];
  },
  routes,
};
