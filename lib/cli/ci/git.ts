import { execFile } from "node:child_process";
import type { Environment } from "./model";

const TIMEOUT_MS = 10_000;

/** Lock files and downloaded modules are left out, since `init` writes them. */
const CONFIGURATION = [
  ...["tf", "tf.json", "tofu", "tfvars", "tfvars.json", "hcl"].map((ending) => `:(top,glob)**/*.${ending}`),
  ...[".terraform/**", ".terragrunt-cache/**", ".terraform.lock.hcl"].map((path) => `:(top,glob,exclude)**/${path}`),
];

export interface Commit {
  subject?: string;
  author?: string;
}

export interface Checkout {
  remote?: string;
  branch?: string;
  head?: string;
  /** Nothing if the clone lacks it, as a shallow one of a trial merge lacks the head. */
  commit(hash: string | undefined): Promise<Commit>;
  /** The address of the person at the keyboard. */
  user(): Promise<string | undefined>;
  hasUncommittedConfiguration(): Promise<boolean>;
}

/** Without git, or outside a repository, it knows nothing. */
export async function readCheckout(directory: string, env: Environment): Promise<Checkout> {
  // A partial clone would otherwise ask its remote for a commit that it lacks.
  const quiet = { ...env, GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_TERMINAL_PROMPT: "0" };
  const options = { cwd: directory, env: quiet as unknown as NodeJS.ProcessEnv, timeout: TIMEOUT_MS };
  const git = (...args: string[]): Promise<string | undefined> =>
    new Promise((resolve) => {
      execFile("git", args, options, (error, output) => resolve((!error && output.trim()) || undefined));
    });
  const [head, branch, remotes] = await Promise.all([
    git("rev-parse", "--verify", "HEAD"),
    git("symbolic-ref", "--short", "HEAD"),
    git("remote"),
  ]);
  const names = remotes?.split("\n") ?? [];
  const remote = names.includes("origin") ? "origin" : names[0];
  return {
    head,
    branch,
    remote: remote && (await git("config", "--get", `remote.${remote}.url`)),
    async commit(hash) {
      const shown = head && hash && (await git("log", "-1", "--no-show-signature", "--format=<%ae>%n%s", hash, "--"));
      const [author, subject] = shown ? shown.split("\n") : [];
      return { author, subject };
    },
    user: () => git("config", "--get", "user.email"),
    hasUncommittedConfiguration: async () => (await git("status", "--porcelain", "--", ...CONFIGURATION)) !== undefined,
  };
}
