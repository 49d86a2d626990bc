import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Env, quietEnv, tempDir } from "@/e2e/harness/tools";
import { withDetected } from "./defaults";
import { detectOrigin } from "./detect";
import { repositoryAt } from "./repository";

const detect = (directory: string, env: Env = {}) => detectOrigin(directory, quietEnv(env));

/** A developer's commit on the branch `change`, and a robot's trial merge of it. */
function clone() {
  const directory = tempDir("git");
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: directory, env: quietEnv() as never })
      .toString()
      .trim();
  const as = (who: string, ...args: string[]) => {
    git("-c", `user.name=${who}`, "-c", `user.email=${who}@example.com`, ...args);
    return git("rev-parse", "HEAD");
  };
  git("init", "-q", "-b", "main");
  git("remote", "add", "origin", "https://ci:hunter2@git.example.com/acme/infra.git");
  as("founder", "commit", "--allow-empty", "-m", "Begin");
  git("switch", "-qc", "change");
  const head = as("developer", "commit", "--allow-empty", "-m", "Add an index\n\nBecause.");
  git("switch", "-q", "--detach", "main");
  const merge = as("robot", "merge", "-q", "--no-ff", "-m", "Trial merge", "change");
  return { directory, git, head, merge };
}

const { directory, head, merge } = clone();

function actions(event: unknown, env: Env = {}): Env {
  const GITHUB_EVENT_PATH = join(tempDir("event"), "event.json");
  writeFileSync(GITHUB_EVENT_PATH, typeof event === "string" ? event : JSON.stringify(event));
  return {
    GITHUB_ACTIONS: "true",
    GITHUB_EVENT_PATH,
    GITHUB_SERVER_URL: "https://github.com",
    GITHUB_REPOSITORY: "acme/infra",
    GITHUB_REF: "refs/pull/101/merge",
    GITHUB_SHA: merge,
    GITHUB_ACTOR: "labeller",
    GITHUB_RUN_ID: "9000",
    GITHUB_RUN_NUMBER: "7",
    ...env,
  };
}

const opened = {
  pull_request: { number: 101, title: "Index", user: { login: "Dev" }, head: { sha: head, ref: "change" } },
};
const request = { branch: "change", headCommit: head, checkedOutCommit: merge };

describe("Actions", () => {
  test("a pull request on GitHub gives its head and its author, not the trial merge's", async () => {
    expect(await detect(directory, actions(opened))).toEqual({
      ...request,
      service: "github",
      repository: { url: "https://github.com/acme/infra", path: "acme/infra" },
      pullRequest: { number: 101, url: "https://github.com/acme/infra/pull/101" },
      title: "Index",
      authors: ["github.com/dev", "developer@example.com"],
      runUrl: "https://github.com/acme/infra/actions/runs/9000",
    });
  });

  test.each(["gitea", "forgejo"])("%s has its own links", async (service) => {
    const env = { [`${service.toUpperCase()}_ACTIONS`]: "true", GITHUB_SERVER_URL: "http://forge:3000/git/" };
    expect(await detect(tempDir("bare"), actions(opened, env))).toMatchObject({
      ...request,
      service,
      repository: { path: "acme/infra" },
      pullRequest: { url: "http://forge:3000/git/acme/infra/pulls/101" },
      authors: ["forge:3000/dev"],
      runUrl: "http://forge:3000/git/acme/infra/actions/runs/7",
    });
  });

  test("with an unreadable event, the head is unknown", async () => {
    const origin = await detect(directory, actions("{"));
    expect(origin).toMatchObject({ pullRequest: { number: 101 }, headCommit: undefined, checkedOutCommit: merge });
    expect(origin.authors).toEqual(["github.com/labeller"]);
  });

  test("a push has a branch and no pull request", async () => {
    const event = { head_commit: { message: "Add an index\n\nBecause.", author: { username: "dev" } } };
    const origin = await detect(tempDir("bare"), actions(event, { GITHUB_REF: "refs/heads/101", GITHUB_SHA: head }));
    expect(origin).toMatchObject({
      branch: "101",
      headCommit: head,
      title: "Add an index",
      authors: ["github.com/dev"],
    });
    expect(origin.pullRequest).toBeUndefined();
  });
});

test.each([
  ["merged results", { CI_COMMIT_SHA: merge, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: head }],
  ["the branch itself", { CI_COMMIT_SHA: head, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "" }],
])("GitLab, planning %s of a fork, names the parent project and the head", async (_, commits) => {
  const env = {
    ...commits,
    GITLAB_CI: "true",
    CI_SERVER_URL: "https://gitlab.com",
    CI_PROJECT_PATH: "fork/infra",
    CI_MERGE_REQUEST_PROJECT_PATH: "acme/ops/infra",
    CI_MERGE_REQUEST_IID: "5",
    CI_MERGE_REQUEST_TITLE: "Index",
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: "change",
    CI_JOB_URL: "https://gitlab.com/fork/infra/-/jobs/1",
    GITLAB_USER_EMAIL: "pusher@example.com",
  };
  expect(await detect(directory, env)).toMatchObject({
    ...request,
    pullRequest: { number: 5, url: "https://gitlab.com/acme/ops/infra/-/merge_requests/5" },
    title: "Index",
    authors: ["pusher@example.com", "developer@example.com"],
    runUrl: env.CI_JOB_URL,
  });
});

describe("Azure Pipelines", () => {
  const env = {
    TF_BUILD: "True",
    BUILD_SOURCEVERSION: merge,
    BUILD_BUILDID: "3",
    SYSTEM_COLLECTIONURI: "https://dev.azure.com/acme/",
    SYSTEM_TEAMPROJECTID: "p",
    SYSTEM_PULLREQUEST_PULLREQUESTID: "88",
    SYSTEM_PULLREQUEST_SOURCEBRANCH: "refs/heads/change",
    SYSTEM_PULLREQUEST_SOURCECOMMITID: head,
  };

  test("with Azure Repos", async () => {
    const own = {
      BUILD_REPOSITORY_URI: "https://acme@dev.azure.com/acme/ops/_git/infra",
      BUILD_REQUESTEDFOREMAIL: "a@b.c",
    };
    expect(await detect(directory, { ...env, ...own })).toMatchObject({
      ...request,
      pullRequest: { number: 88, url: "https://dev.azure.com/acme/ops/_git/infra/pullrequest/88" },
      authors: ["a@b.c", "developer@example.com"],
      runUrl: "https://dev.azure.com/acme/p/_build/results?buildId=3",
    });
  });

  test("with GitHub, whose author it does not know", async () => {
    const gitHub = {
      BUILD_REPOSITORY_URI: "https://github.com/acme/infra",
      BUILD_REQUESTEDFOREMAIL: "",
      SYSTEM_PULLREQUEST_PULLREQUESTNUMBER: "101",
    };
    expect(await detect(directory, { ...env, ...gitHub })).toMatchObject({
      pullRequest: { number: 101, url: "https://github.com/acme/infra/pull/101" },
      title: "Add an index",
      authors: ["developer@example.com"],
    });
  });
});

describe("git alone", () => {
  test("gives the commit, until the configuration differs from it", async () => {
    const { directory, git, head } = clone();
    git("switch", "-q", "change");
    git("config", "user.email", "operator@example.com");
    mkdirSync(join(directory, ".terraform"));
    for (const file of ["tfplan", ".terraform.lock.hcl", ".terraform/main.tf"])
      writeFileSync(join(directory, file), "");
    const repository = { url: "https://git.example.com/acme/infra", path: "acme/infra" };
    const common = { repository, branch: "change", checkedOutCommit: head };
    const authors = ["developer@example.com", "operator@example.com"];
    expect(await detect(directory)).toEqual({ ...common, headCommit: head, title: "Add an index", authors });
    writeFileSync(join(directory, "main.tf"), "");
    expect(await detect(directory)).toEqual({ ...common, authors: ["operator@example.com"] });
  });

  test("gives nothing outside a repository, or where git is not installed", async () => {
    expect(await detect(tempDir("bare"))).toEqual({ authors: [] });
    expect(await detect(directory, { PATH: tempDir("path") })).toEqual({ authors: [] });
  });

  test.each([
    ["https://x-access-token:hunter2@github.com/acme/infra.git?token=hunter2#hunter2", "https://github.com/acme/infra"],
    ["git@github.com:acme/infra.git", "https://github.com/acme/infra"],
    ["ssh://git:hunter2@git.example.com:2222/acme/infra.git", "https://git.example.com/acme/infra"],
    ["git@ssh.dev.azure.com:v3/acme/ops/infra", "https://dev.azure.com/acme/ops/_git/infra"],
    ["https://ci:123/hunter2@git.example.com/acme/infra", undefined],
    ["https://ci:hun/ter2@git.example.com/acme/infra", undefined],
    ["/srv/git/infra.git", undefined],
    ["file:///srv/git/infra.git", undefined],
    ["C:\\git\\infra", undefined],
  ])("the remote %s is %s", (remote, url) => expect(repositoryAt(remote)?.url).toBe(url));
});

test("options win over what is detected, and an author that names nobody is refused", async () => {
  const origin = await detect(directory, actions(opened));
  expect(withDetected({}, origin)).toEqual({
    detectedTitle: "Index",
    repository: "https://github.com/acme/infra",
    ref: "pull/101",
    commit: head,
    pullRequest: "https://github.com/acme/infra/pull/101",
    ciUrl: "https://github.com/acme/infra/actions/runs/9000",
    detectedAuthors: "github.com/dev,developer@example.com",
  });
  const given = {
    title: "T",
    repository: "o/r",
    ref: "r",
    commit: "c",
    pullRequest: "p",
    ciUrl: "u",
    author: "a@example.com",
  };
  expect(withDetected(given, origin)).toEqual({ ...given, detectedTitle: "Index" });
  expect(() => withDetected({ author: " " }, origin)).toThrow("--author is empty");
  expect(() => withDetected({ author: "$(Build.RequestedForEmail)" }, origin)).toThrow("--author must be");
});
