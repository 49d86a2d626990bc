/** Finds out where a plan comes from: from the CI service, or else from git. It asks no server, and never fails. */
import { readHandle } from "@/lib/core/people/handles";
import { fromActions } from "./actions";
import { fromAzure } from "./azure";
import { type Checkout, readCheckout } from "./git";
import { fromGitLab } from "./gitlab";
import type { Environment, Origin, Told } from "./model";
import { repositoryAt, webAddress } from "./repository";

const LONGEST_TITLE = 250;

function askService(environment: Environment): Promise<Told> | Told | undefined {
  const env = Object.fromEntries(Object.entries(environment).filter(([, value]) => value?.trim()));
  if (env.FORGEJO_ACTIONS || env.GITEA_ACTIONS || env.GITHUB_ACTIONS) return fromActions(env);
  if (env.GITLAB_CI) return fromGitLab(env);
  return env.TF_BUILD ? fromAzure(env) : undefined;
}

function hashIn(text: string | undefined): string | undefined {
  return text && /^[0-9a-f]{7,64}$/i.test(text) ? text.toLowerCase() : undefined;
}

/** Cut between words, since half a secret could no longer be recognised and masked. */
function titleIn(text: string | undefined): string | undefined {
  const line = text?.trim().split(/[\r\n]/)[0] ?? "";
  return (line.length > LONGEST_TITLE ? line.slice(0, LONGEST_TITLE).replace(/\s*\S*$/, "") : line) || undefined;
}

function handles(...found: (string | undefined)[]): string[] {
  return [...new Set(found.flatMap((text) => (text && readHandle(text)) || []))];
}

async function inPipeline({ author, ...told }: Told, checkout: Checkout): Promise<Origin> {
  const { pullRequest } = told;
  const headCommit = hashIn(told.headCommit) ?? (pullRequest ? undefined : checkout.head);
  const commit = await checkout.commit(headCommit);
  return {
    ...told,
    repository: told.repository ?? repositoryAt(checkout.remote),
    pullRequest: pullRequest && { ...pullRequest, url: webAddress(pullRequest.url) },
    headCommit,
    checkedOutCommit: checkout.head ?? hashIn(told.checkedOutCommit),
    title: titleIn(told.title ?? commit.subject ?? told.branch),
    authors: handles(author, commit.author),
  };
}

async function byHand(checkout: Checkout): Promise<Origin> {
  const { head, branch } = checkout;
  const [commit, user, uncommitted] = await Promise.all([
    checkout.commit(head),
    checkout.user(),
    checkout.hasUncommittedConfiguration(),
  ]);
  const common = { repository: repositoryAt(checkout.remote), branch, checkedOutCommit: head };
  // The plan is then of work that is in no commit, and is by whoever is at the keyboard.
  if (uncommitted) return { ...common, authors: handles(user ?? commit.author) };
  return {
    ...common,
    headCommit: head,
    title: titleIn(commit.subject),
    authors: head ? handles(commit.author, user) : [],
  };
}

export async function detectOrigin(directory = process.cwd(), env: Environment = process.env): Promise<Origin> {
  const [told, checkout] = await Promise.all([askService(env), readCheckout(directory, env)]);
  return told ? inPipeline(told, checkout) : byHand(checkout);
}
