export type Environment = Record<string, string | undefined>;

export interface Repository {
  /** Its web address, with no credentials and no `.git`. */
  url: string;
  /** On its forge, such as `acme/infra`. */
  path: string;
}

export interface PullRequest {
  number: number;
  url?: string;
}

/** Where a plan comes from. Whatever cannot be known is left out. */
export interface Origin {
  service?: "github" | "gitea" | "forgejo" | "gitlab" | "azure";
  /** For a pull request from a fork, the one that it would merge into. */
  repository?: Repository;
  pullRequest?: PullRequest;
  /** For a pull request, the branch that it comes from. */
  branch?: string;
  /** The newest commit that somebody pushed, and never a trial merge. */
  headCommit?: string;
  /** What was planned. For a pull request it is often a trial merge. */
  checkedOutCommit?: string;
  title?: string;
  /** Handles, the main one first. */
  authors: string[];
  runUrl?: string;
}

/** What a CI service says, before it is checked and git fills the gaps. */
export type Told = Omit<Origin, "authors"> & { author?: string };
