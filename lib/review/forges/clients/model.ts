export const STATUS_NAME = "statehouse";

export interface PullRequest {
  number: number;
  state: "open" | "merged" | "closed";
  title: string;
  /** The source branch, without `refs/heads/`. */
  branch: string;
  targetBranch: string;
  /** Never a trial merge. */
  headCommit: string;
  /** What the merge put at the tip of the target branch. Null until then. */
  mergeCommit: string | null;
  /** Null for a deleted account. Only the id is never reused. */
  author: { id: string; login: string } | null;
  url: string;
}

export type WantedState = "pending" | "success" | "failure";

/** `withdrawn` replaces a green status on a commit that nothing speaks for any more. */
export type StatusState = WantedState | "withdrawn";

export interface Status {
  commit: string;
  pullRequest: number | null;
  state: StatusState;
  description: string;
  url: string;
}

export interface Comment {
  id: string;
  body: string;
}

/** One repository on one forge. A read gives null for what the forge does not know, or hides from the token. */
export interface RepositoryClient {
  pullRequest(number: number): Promise<PullRequest | null>;
  /** From the repository's own branch: a fork may have one of the same name. */
  openPullRequests(branch: string): Promise<PullRequest[]>;
  mergedPullRequests(commit: string): Promise<PullRequest[]>;
  postStatus(status: Status): Promise<void>;
  /** Oldest first. */
  comments(pullRequest: number): Promise<Comment[]>;
  addComment(pullRequest: number, body: string): Promise<string>;
  /** False if it has been deleted. */
  editComment(pullRequest: number, comment: Comment): Promise<boolean>;
}
