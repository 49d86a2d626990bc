/** How a submit begins and ends. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ChangeSetJson } from "@/lib/review/change-sets/json";
import type { Submission } from "@/lib/review/change-sets/submission";
import { type OriginOptions, withDetected } from "../ci/defaults";
import { detectOrigin } from "../ci/detect";
import type { Client } from "../support/client";
import { gitRootOf } from "./checkout";
import type { GateOptions } from "./saved-plan";

export interface SubmitOptions extends GateOptions, OriginOptions {
  markdown?: boolean;
  description?: string;
  /** Undefined unless --complete or --no-complete was given. */
  complete?: boolean;
}

export type SubmitOrigin = ReturnType<typeof withDetected>;

/** By the checkout that `path` is in, which need not be the current directory's. */
export async function originAt(path: string | undefined, options: SubmitOptions): Promise<SubmitOrigin> {
  const root = path && existsSync(path) ? gitRootOf(resolve(path)) : undefined;
  return withDetected(options, await detectOrigin(root));
}

export function requireRef({ ref }: SubmitOrigin): void {
  if (!ref) throw new Error("--complete needs a branch or pull request, and none was found. Name it with --ref.");
}

export function endSubmit(
  client: Client,
  { repository, ref, commit, pullRequest }: SubmitOrigin,
  ending: Partial<Pick<Submission, "complete" | "plans" | "only" | "failedFiles">>,
): Promise<ChangeSetJson> {
  return client.request("/change-sets", { body: { repository, ref, commit, pullRequest, ...ending } });
}
