import type { Environment, Told } from "./model";
import { loginAt, repositoryAt } from "./repository";

export function fromGitLab(env: Environment): Told {
  const path = env.CI_MERGE_REQUEST_PROJECT_PATH ?? env.CI_PROJECT_PATH;
  const byPath = env.CI_SERVER_URL && path && `${env.CI_SERVER_URL}/${path}`;
  const repository = repositoryAt(env.CI_MERGE_REQUEST_PROJECT_URL ?? byPath ?? env.CI_PROJECT_URL, path);
  const number = Number(env.CI_MERGE_REQUEST_IID);
  const merged = ["merged_result", "merge_train"].includes(env.CI_MERGE_REQUEST_EVENT_TYPE ?? "");
  return {
    service: "gitlab",
    repository,
    pullRequest: number ? { number, url: repository && `${repository.url}/-/merge_requests/${number}` } : undefined,
    branch: env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME ?? env.CI_COMMIT_BRANCH,
    headCommit: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA ?? (merged ? undefined : env.CI_COMMIT_SHA),
    checkedOutCommit: env.CI_COMMIT_SHA,
    title: env.CI_MERGE_REQUEST_TITLE ?? env.CI_COMMIT_TITLE,
    author: env.GITLAB_USER_EMAIL ?? loginAt(env.CI_SERVER_URL, env.GITLAB_USER_LOGIN),
    runUrl: env.CI_JOB_URL ?? env.CI_PIPELINE_URL,
  };
}
