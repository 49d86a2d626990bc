/** GitHub Actions, and the Actions of Gitea and Forgejo, which copy its variables. */
import { readFile } from "node:fs/promises";
import type { Environment, Told } from "./model";
import { loginAt, repositoryAt } from "./repository";

interface ActionsEvent {
  pull_request?: {
    number?: number;
    title?: string;
    html_url?: string;
    user?: { login?: string };
    head?: { sha?: string; ref?: string };
  };
  /** A comment on a pull request comes as one on an issue. */
  issue?: { number?: number; title?: string; html_url?: string; user?: { login?: string }; pull_request?: unknown };
  head_commit?: { message?: string; author?: { username?: string; email?: string } };
}

async function readEvent(path: string | undefined): Promise<ActionsEvent> {
  try {
    return JSON.parse(await readFile(path ?? "", "utf8")) ?? {};
  } catch {
    return {};
  }
}

function serviceOf(env: Environment): Told["service"] {
  if (env.FORGEJO_ACTIONS || env.FORGEJO_SERVER_URL) return "forgejo";
  return env.GITEA_ACTIONS ? "gitea" : "github";
}

/** Forgejo, and Gitea before 1.26, link to a run by its number. */
function runOf(service: Told["service"], env: Environment): string | undefined {
  return service === "github" ? env.GITHUB_RUN_ID : (env.GITHUB_RUN_NUMBER ?? env.GITHUB_RUN_ID);
}

export async function fromActions(env: Environment): Promise<Told> {
  const service = serviceOf(env);
  const event = await readEvent(env.GITHUB_EVENT_PATH);
  const forge = env.GITHUB_SERVER_URL?.replace(/\/$/, "") ?? (service === "github" ? "https://github.com" : undefined);
  const repository = repositoryAt(
    forge && env.GITHUB_REPOSITORY && `${forge}/${env.GITHUB_REPOSITORY}`,
    env.GITHUB_REPOSITORY,
  );
  const run = runOf(service, env);
  const common = { service, repository, runUrl: repository && run && `${repository.url}/actions/runs/${run}` };

  const request = event.pull_request ?? (event.issue?.pull_request ? event.issue : undefined);
  const number = Number(request?.number ?? /^refs\/pull\/(\d+)\//.exec(env.GITHUB_REF ?? "")?.[1]);
  if (number) {
    const page = repository && `${repository.url}/${service === "github" ? "pull" : "pulls"}/${number}`;
    return {
      ...common,
      pullRequest: { number, url: request?.html_url ?? page },
      branch: event.pull_request?.head?.ref ?? env.GITHUB_HEAD_REF,
      headCommit: event.pull_request?.head?.sha,
      checkedOutCommit: env.GITHUB_SHA,
      title: request?.title,
      author: loginAt(forge, request ? request.user?.login : env.GITHUB_ACTOR),
    };
  }
  const { message, author } = event.head_commit ?? {};
  return {
    ...common,
    branch: /^refs\/heads\/(.+)/.exec(env.GITHUB_REF ?? "")?.[1],
    headCommit: env.GITHUB_SHA,
    checkedOutCommit: env.GITHUB_SHA,
    title: message,
    author: loginAt(forge, author?.username) || author?.email || loginAt(forge, env.GITHUB_ACTOR),
  };
}
