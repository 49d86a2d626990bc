import type { Call, Endpoint } from "./http";
import type { RepositoryClient } from "./model";

/** All that differs between kinds of forge. */
export interface Driver {
  endpoint(root: string, token: string): Endpoint;
  /** Throws unless the token is accepted. Null if the token may not read its own account. */
  account(call: Call): Promise<string | null>;
  /** `path` is below the forge's root, and `url` is the web address. */
  repository(call: Call, path: string[], url: string): RepositoryClient;
  /** In characters. */
  descriptionLimit: number;
  /** In bytes of UTF-8, which is never more than in characters. */
  commentLimit: number;
  /** How many statuses of one name a commit can ever be given. */
  statusLimit?: number;
  /** Whether statuses belong to the pull request, not to the commit. */
  statusOnPullRequest?: boolean;
}
