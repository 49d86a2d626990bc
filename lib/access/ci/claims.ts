/** What each CI service's token says of its job. `sub` is never read: its form varies, and it holds reusable names. */
import * as z from "zod";
import type { CiJob } from "@/lib/core/permissions/access";
import type { CiService } from "@/lib/core/permissions/ci-services";
import { formatAddress } from "@/lib/core/repository/address";
import { ServiceError } from "@/lib/platform/process/errors";

export interface ClaimedJob {
  repositoryId: string;
  job: CiJob;
  /** Why it does not speak for that repository, if it does not. */
  foreign?: string;
}

const id = z.union([z.int(), z.string().regex(/^\d{1,20}$/)]).transform(String);
const text = z.string().min(1).max(500);

const githubClaims = z.object({
  repository_id: id,
  repository: text,
  ref: text,
  sha: text,
  event_name: text,
  run_id: id,
  run_attempt: id.default("1"),
  check_run_id: id.optional(),
});

const gitlabClaims = z.object({
  project_id: id,
  project_path: text,
  job_project_id: id.optional(),
  job_id: id,
  ref_path: text,
  sha: text,
  pipeline_source: text,
});

/** Runs of a ref's own code. Others, as for a comment, name the default branch whatever they check out. */
const OF_REF: Record<CiService, string[]> = {
  github: ["push", "workflow_dispatch", "repository_dispatch", "release"],
  gitlab: ["push", "web", "api", "trigger", "pipeline"],
};

function causeOf(service: CiService, event: string): Pick<CiJob, "cause" | "scheduled"> {
  if (/^(pull_request|merge_request_event|external_pull_request_event)/.test(event)) return { cause: "proposal" };
  if (event === "schedule") return { cause: "ref", scheduled: true };
  return { cause: OF_REF[service].includes(event) ? "ref" : "other" };
}

function githubOrigin(issuer: string): string {
  const { origin } = new URL(issuer);
  return origin.replace("//token.actions.githubusercontent.com", "//github.com").replace("//token.actions.", "//");
}

function read<T>(schema: z.ZodType<T>, payload: unknown): T {
  const { data, error } = schema.safeParse(payload);
  if (!error) return data;
  const message = `The CI token has no usable ${String(error.issues[0]?.path[0])} claim. Check the service that the repository is trusted with.`;
  throw new ServiceError("unauthenticated", message);
}

function fromGitHub(issuer: string, payload: unknown): ClaimedJob {
  const claims = read(githubClaims, payload);
  const job = {
    id: [claims.run_id, claims.run_attempt, claims.check_run_id].filter(Boolean).join("/"),
    repository: formatAddress({ origin: githubOrigin(issuer), path: claims.repository.split("/") }),
    ref: claims.ref,
    commit: claims.sha,
    ...causeOf("github", claims.event_name),
  };
  const foreign =
    claims.event_name === "pull_request_target"
      ? "A pull_request_target run may be for a fork, so it cannot sign in. Run the workflow on pull_request."
      : undefined;
  return { repositoryId: claims.repository_id, job, foreign };
}

function fromGitLab(issuer: string, payload: unknown): ClaimedJob {
  const claims = read(gitlabClaims, payload);
  const job = {
    id: claims.job_id,
    repository: formatAddress({ origin: issuer, path: claims.project_path.split("/") }),
    ref: claims.ref_path,
    commit: claims.sha,
    ...causeOf("gitlab", claims.pipeline_source),
  };
  const foreign =
    claims.job_project_id && claims.job_project_id !== claims.project_id
      ? "A fork's pipeline cannot sign in, even where it runs in the parent project. Push the branch to the project itself."
      : undefined;
  return { repositoryId: claims.project_id, job, foreign };
}

export function claimedJob(service: CiService, issuer: string, payload: unknown): ClaimedJob {
  return service === "github" ? fromGitHub(issuer, payload) : fromGitLab(issuer, payload);
}
