/** The forges that cannot be run here, by their stand-ins. */
import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";
import { azureDevOps } from "@/e2e/harness/forges/azure-devops";
import { github } from "@/e2e/harness/forges/github";
import { gitlab } from "@/e2e/harness/forges/gitlab";
import { hash, headOf, type Imitation, type StandIn, startStandIn } from "@/e2e/harness/forges/stand-in";
import { startRuntime } from "@/e2e/harness/runtime";
import { connectForge, listForges, replaceForgeToken, testForge } from "./connections";
import { publicationState, publishAgain } from "./publications";
import { mergedPullRequestOf, openPullRequestOf, readPullRequest } from "./pull-requests";
import { statuses } from "./tables";
import { forgetForges, publishDue, publishLater, publishWish, type Wish } from "./testing";

const { runtime, admin, close } = await startRuntime({}, { jobs: false });
afterAll(close);

let forge: StandIn;
let forgeId: string;

function using(imitation: Imitation) {
  beforeEach(async () => {
    forge = await startStandIn(imitation);
    forgeId = (await connectForge(admin, forge.connection)).id;
  });
  afterEach(async () => {
    forge.close();
    await forgetForges(runtime);
    expect(forge.faults).toEqual([]);
  });
}

const publish = (given: Partial<Wish> = {}) =>
  publishWish(runtime, { repository: forge.repository, commit: headOf(forge.pulls[0]!), ...given });
const states = () => forge.statuses.map(({ state }) => state);
const comments = () => forge.comments.filter(({ deleted }) => !deleted).map(({ body }) => body);
const progress = async () => (await publicationState(runtime.db, "set"))?.progress;

describe.each([github, gitlab, azureDevOps])("$kind", (imitation) => {
  using(imitation);

  test("the test tells a good token from a bad one", async () => {
    expect(await testForge(admin, forgeId)).toMatchObject({ ok: true, account: "bot" });
    await replaceForgeToken(admin, forgeId, "expired");
    expect(await testForge(admin, forgeId)).toMatchObject({
      ok: false,
      message: expect.stringContaining("token is wrong"),
    });
  });

  test("pull requests are found by number, branch and commit", async () => {
    forge.open({ branch: "feature/a&b", fork: true });
    const open = forge.open({ branch: "feature/a&b" });
    const merged = forge.open({ state: "merged", mergeCommit: hash(), pushes: [hash(), hash()] });
    const closed = forge.open({ state: "closed" });
    const read = (number: number) => readPullRequest(runtime, forge.repository, number);
    expect(await read(2)).toEqual({
      number: 2,
      state: "open",
      title: "Add a tag",
      branch: "feature/a&b",
      targetBranch: "main",
      headCommit: headOf(open),
      mergeCommit: null,
      author: { id: "42", login: "dev" },
      url: expect.stringMatching(`^${forge.repository}/.+/2$`),
    });
    expect(await read(3)).toMatchObject({ state: "merged", mergeCommit: merged.mergeCommit });
    expect(await read(4)).toMatchObject({ state: "closed", mergeCommit: null });
    expect(await read(5)).toBeNull();
    expect(await openPullRequestOf(runtime, forge.repository, "refs/heads/feature/a&b")).toEqual(await read(2));
    expect(await openPullRequestOf(runtime, forge.repository, closed.branch)).toBeNull();
    for (const commit of [merged.mergeCommit!, merged.pushes[0]!]) {
      expect(await mergedPullRequestOf(runtime, forge.repository, commit)).toEqual(await read(3));
    }
    for (const commit of [headOf(open), hash(), "main"]) {
      expect(await mergedPullRequestOf(runtime, forge.repository, commit)).toBeNull();
    }
  });

  test("one status and one comment follow the wish, and a deleted comment comes back", async () => {
    const commit = headOf(forge.open());
    for (const state of ["pending", "success", "failure"] as const) await publish({ state });
    expect(states()).toEqual(imitation.states);
    expect(forge.statuses[0]).toMatchObject({ commit, description: "It is pending", url: "http://127.0.0.1/set" });
    expect(forge.comments.map(({ body }) => body)).toEqual([expect.stringContaining("Now failure.")]);
    forge.comments[0]!.deleted = true;
    await publish({ state: "success" });
    expect(comments()).toEqual([expect.stringContaining("Now success.")]);
    expect(await progress()).toBe("published");
  });

  test("a commit with no pull request gets only a status", async () => {
    const commit = hash();
    await publishWish(runtime, { repository: forge.repository, commit, pullRequest: null });
    expect([forge.statuses, forge.comments]).toMatchObject([[{ commit }], []]);
  });

  test("long text is cut to fit", async () => {
    forge.open();
    await publish({ description: "long ".repeat(100), comment: "/é line\n".repeat(200_000) });
    expect(forge.statuses[0]?.description).toMatch(/^long .*…$/);
    expect(comments()[0]?.slice(-60)).toContain("left out to fit");
  });

  test("a comment whose answer was lost is found again, among many", async () => {
    forge.open();
    for (let id = 1; id <= 120; id++) forge.comments.push({ id, pull: 1, body: "<!-- statehouse -->" });
    forge.intercept = ({ method, path }, act) =>
      method === "POST" && !path.includes("statuses") && act() ? "drop" : undefined;
    await publish();
    forge.intercept = undefined;
    await publish({ state: "success" });
    expect(comments().slice(119)).toEqual(["<!-- statehouse -->", expect.stringContaining("Now success.")]);
  });
});

describe("GitHub", () => {
  using(github);

  test("a commit's last statuses are never green", async () => {
    forge.open();
    await publish({ state: "success" });
    await runtime.db.update(statuses).set({ posts: 900 });
    await publish({ state: "success", description: "Other words" });
    await publish({ state: "pending" });
    await runtime.db.update(statuses).set({ posts: 990 });
    await publish({ state: "success" });
    expect(states()).toEqual(["success", "pending", "failure"]);
    expect(forge.statuses.at(-1)?.description).toContain("Push a new commit");
  });
});

describe("GitLab", () => {
  using(gitlab);

  test("pending may follow pending", async () => {
    forge.open();
    await publish();
    await publish({ description: "One more approval" });
    expect([states(), await progress()]).toEqual([["pending"], "published"]);
  });

  test("the status joins the head pipeline, on a trial merge too, and each new one", async () => {
    const pull = forge.open();
    pull.pipeline = { id: 5, sha: hash(), ref: "refs/merge-requests/1/merge", parents: [hash(), headOf(pull)] };
    await publish({ state: "success" });
    expect(forge.statuses).toMatchObject([{ commit: pull.pipeline.sha, pipeline: 5 }]);
    pull.pipeline = { id: 6, sha: headOf(pull), ref: pull.branch };
    await publishAgain(runtime.db, "set");
    await publishDue(runtime);
    expect(forge.statuses.slice(1)).toMatchObject([{ commit: headOf(pull), pipeline: 6, state: "success" }]);
  });

  test("green for an earlier commit does not reach the pipeline of a later one", async () => {
    const pull = forge.open({ pushes: [hash(), hash()] });
    pull.pipeline = { id: 5, sha: hash(), ref: "refs/merge-requests/1/merge", parents: [hash(), headOf(pull)] };
    await publish({ state: "success", commit: pull.pushes[0] });
    expect(forge.statuses).toMatchObject([{ commit: pull.pushes[0], pipeline: undefined }]);
  });

  test("no line runs as a quick action, when written or edited", async () => {
    forge.open();
    await publish({ comment: "/merge" });
    await publish({ comment: "Text\n\r/approve" });
    expect(comments()).toEqual([expect.stringContaining("\\/approve")]);
  });

  test("a token that can only read fails the test", async () => {
    forge.intercept = ({ path }) => (path.endsWith("/self") ? [200, { scopes: ["read_api"] }] : undefined);
    expect(await testForge(admin, forgeId)).toMatchObject({ ok: false, message: expect.stringContaining("scope api") });
  });
});

describe("Azure DevOps", () => {
  using(azureDevOps);

  test("green goes only to the planned commit's iteration, and anything else replaces it regardless", async () => {
    const { pushes } = forge.open({ pushes: [hash(), hash()] });
    await publish({ state: "success", commit: pushes[0] });
    await publish({ state: "success", commit: hash() });
    expect(await progress()).toBe("failing");
    await publish({ state: "pending", commit: hash() });
    expect(forge.statuses).toMatchObject([
      { commit: pushes[0], state: "succeeded" },
      { commit: pushes[1], state: "pending" },
    ]);
  });

  test("Retry-After on a success pauses, and nothing is sent twice", async () => {
    forge.open();
    forge.intercept = ({ path }, act) =>
      path.endsWith("/statuses") ? [200, act()[1], { "retry-after": "300" }] : undefined;
    await publish();
    expect([states(), comments()]).toEqual([["pending"], []]);
    expect((await listForges(admin))[0]?.pausedUntil).not.toBeNull();
    await publishLater(runtime);
    expect([states(), comments().length]).toEqual([["pending"], 1]);
  });
});
