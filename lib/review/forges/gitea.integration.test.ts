import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Gitea, type GiteaPullRequest, type GiteaRepository, startGitea } from "@/e2e/harness/gitea";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { hasTools, waitFor } from "@/e2e/harness/tools";
import { commentCode, commentText } from "@/lib/core/report/comment-text";
import { connectForge, replaceForgeToken, testForge } from "./connections";
import { publicationState, type Wanted } from "./publications";
import { mergedPullRequestOf, openPullRequestOf, readPullRequest } from "./pull-requests";
import { wish } from "./testing";

// The database makes no difference here, and Gitea takes seconds to start.
describe.runIf(process.env.TEST_DATABASE === "postgres" && hasTools("gitea"))("on a real Gitea", () => {
  let gitea: Gitea;
  let app: TestRuntime;
  let repository: GiteaRepository;
  let forgeId: string;

  beforeAll(async () => {
    [gitea, app] = await Promise.all([startGitea(), startRuntime()]);
    repository = await gitea.createRepository();
    forgeId = (await connectForge(app.admin, gitea.connection)).id;
  });
  afterAll(() => Promise.all([app?.close(), gitea?.stop()]));

  /** By the background job. */
  async function publish(pull: GiteaPullRequest, given: Partial<Wanted>, progress = "published") {
    const subject = pull.url;
    await wish(app.runtime, {
      subject,
      repository: repository.url,
      pullRequest: pull.number,
      commit: pull.head,
      ...given,
    });
    return waitFor(`it to be ${progress}`, async () => {
      const state = await publicationState(app.runtime.db, subject);
      return state?.progress === progress ? state : undefined;
    });
  }

  test("the test passes with the documented scopes, and fails with a wrong token", async () => {
    await replaceForgeToken(app.admin, forgeId, "0".repeat(40));
    const refused = await testForge(app.admin, forgeId);
    await replaceForgeToken(app.admin, forgeId, gitea.connection.token);
    expect(refused).toMatchObject({ ok: false, message: expect.stringContaining("token is wrong") });
    expect((await testForge(app.admin, forgeId)).ok).toBe(true);
  });

  test("the merge waits for green on the head, and one comment follows along", async () => {
    const pull = await repository.openPullRequest();
    const first = pull.head;
    expect(await pull.merge()).toBeNull();
    await publish(pull, { state: "success" });
    await publish(pull, { state: "pending" });
    expect(await pull.merge()).toBeNull();
    await publish(pull, { state: "success" });
    await pull.push({ "more.tf": "#\n" });
    expect(await pull.merge()).toBeNull();
    await publish(pull, { state: "failure" });
    expect((await repository.statuses(first)).map(({ status }) => status)).toEqual([
      "success",
      "pending",
      "success",
      "pending",
    ]);
    const comments = await pull.comments();
    expect(comments.map(({ body }) => body)).toEqual([expect.stringContaining("Now failure.")]);

    await gitea.api("DELETE", `/repos/${repository.name}/issues/comments/${comments[0]!.id}`);
    await publish(pull, { state: "success" });
    expect((await pull.comments()).map(({ body }) => body)).toEqual([expect.stringContaining("Now success.")]);
    const merged = await pull.merge();
    expect(merged).not.toBeNull();

    await publish(pull, { commit: merged!, state: "success", comment: "Applied." });
    expect((await repository.statuses(pull.head)).at(-1)?.status).toBe("success");
    expect((await pull.comments()).map(({ body }) => body)).toEqual([expect.stringContaining("Applied.")]);
  });

  test.each(["merge", "squash", "rebase"] as const)("a pull request is found before and after a %s", async (style) => {
    const pull = await repository.openPullRequest({ title: "Add a tag", branch: `feature/${style}` });
    await pull.push({ [`${style}.tf`]: "#\n" });
    const { number, branch, url, head } = pull;
    const known = {
      number,
      branch,
      url,
      title: "Add a tag",
      targetBranch: "main",
      headCommit: head,
      author: { id: "1", login: "dev" },
    };
    expect(await openPullRequestOf(app.runtime, repository.name, branch)).toEqual({
      ...known,
      state: "open",
      mergeCommit: null,
    });
    expect(await mergedPullRequestOf(app.runtime, repository.url, head)).toBeNull();

    await publish(pull, { state: "success" });
    const mergeCommit = (await pull.merge(style))!;
    const merged = { ...known, state: "merged", mergeCommit };
    const repo = `/repos/${repository.name}`;
    await gitea.api("POST", `${repo}/contents/later.tf`, { branch, content: "eA==" });
    expect(await mergedPullRequestOf(app.runtime, `${repository.url}.git`, mergeCommit)).toEqual(merged);
    await gitea.api("DELETE", `${repo}/branches/${branch}`);
    expect(await readPullRequest(app.runtime, repository.url, number)).toEqual(merged);
    expect(await openPullRequestOf(app.runtime, repository.url, branch)).toBeNull();
  });

  test("closed is told from unknown", async () => {
    const pull = await repository.openPullRequest();
    await pull.close();
    expect((await readPullRequest(app.runtime, repository.url, pull.number))?.state).toBe("closed");
    expect(await readPullRequest(app.runtime, repository.url, 999)).toBeNull();
  });

  test("an unknown commit is named, and does not hold up the next", async () => {
    const pull = await repository.openPullRequest();
    const { problem } = await publish(pull, { commit: "a".repeat(40), state: "success" }, "failing");
    expect(problem).toContain("no commit aaaaaaaa");
    expect((await publish(pull, {})).last).toMatchObject({ commit: pull.head, state: "pending" });
  });

  test("after a rename, the old name fails and is not taken for published", async () => {
    const moving = await gitea.createRepository();
    const pull = await moving.openPullRequest();
    await gitea.api("PATCH", `/repos/${moving.name}`, { name: "renamed" });
    const state = await publish(pull, { repository: moving.url }, "failing");
    expect(state).toMatchObject({ last: null, problem: expect.stringContaining("Redirects are not followed") });
  });

  test("Gitea makes no link or markup of escaped text", async () => {
    const pull = await repository.openPullRequest();
    const text = `@dev #${pull.number} ${repository.name}#1 ${pull.head} a|@dev|\` www.example.com [a](b) <img src=x> :tada: **b** $x$`;
    const render = async (Text: string): Promise<string> => {
      const body = JSON.stringify({ Text, Mode: "comment", Context: `/${repository.name}` });
      const headers = { authorization: `Bearer ${gitea.connection.token}`, "content-type": "application/json" };
      return (
        await fetch(`${gitea.url}/api/v1/repos/${repository.name}/markup`, { method: "POST", headers, body })
      ).text();
    };
    const tagsOf = (html: string) => [...new Set(html.match(/(?<=<)\w+/g))].sort();
    expect(tagsOf(await render(text))).toEqual(expect.arrayContaining(["a", "strong"]));
    const table = `| ${commentText(text)} |\n|---|\n| ${commentCode(text)} |`;
    expect(tagsOf(await render(`${commentText(text)}\n\n${table}`))).toEqual([
      "code",
      "p",
      "table",
      "tbody",
      "td",
      "th",
      "thead",
      "tr",
    ]);
  });
});
