import type { Environment, Told } from "./model";
import { repositoryAt, webAddress } from "./repository";

function runUrlOf(env: Environment): string | undefined {
  const collection = webAddress(env.SYSTEM_COLLECTIONURI);
  const { SYSTEM_TEAMPROJECTID: project, BUILD_BUILDID: build } = env;
  return collection && project && build && `${collection}/${project}/_build/results?buildId=${build}`;
}

/** It has no variable for a pull request's title, and none for the author where the repository is on GitHub. */
export function fromAzure(env: Environment): Told {
  const repository = repositoryAt(env.BUILD_REPOSITORY_URI);
  // On GitHub the id is not the number that people see.
  const onGitHub = env.SYSTEM_PULLREQUEST_PULLREQUESTNUMBER !== undefined && !repository?.path.includes("/_git/");
  const number = Number(env.SYSTEM_PULLREQUEST_PULLREQUESTNUMBER ?? env.SYSTEM_PULLREQUEST_PULLREQUESTID);
  const common = {
    service: "azure" as const,
    repository,
    checkedOutCommit: env.BUILD_SOURCEVERSION,
    author: env.BUILD_REQUESTEDFOREMAIL,
    runUrl: runUrlOf(env),
  };
  if (!number) {
    const branch = /^refs\/heads\/(.+)/.exec(env.BUILD_SOURCEBRANCH ?? "")?.[1];
    return { ...common, branch, headCommit: env.BUILD_SOURCEVERSION, title: env.BUILD_SOURCEVERSIONMESSAGE };
  }
  return {
    ...common,
    pullRequest: { number, url: repository && `${repository.url}/${onGitHub ? "pull" : "pullrequest"}/${number}` },
    branch: env.SYSTEM_PULLREQUEST_SOURCEBRANCH?.replace(/^refs\/heads\//, ""),
    headCommit: env.SYSTEM_PULLREQUEST_SOURCECOMMITID,
  };
}
