/** A CI job that has signed in speaks only for its own repository, whatever it names. */
import { and, eq } from "drizzle-orm";
import type { Actor, CiJob } from "@/lib/core/permissions/access";
import { repositoryKey, repositoryName } from "@/lib/core/repository/address";
import { parsePullRequestUrl, pullRequestNumber } from "@/lib/core/repository/pull-request";
import type { Queryable } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import { inRepository } from "./enter";
import { changeSets } from "./tables";

interface Named {
  repository?: string;
  ref?: string;
  pullRequest?: string;
}

function notItsOwn(job: CiJob, what: string): ServiceError {
  const message = `This job signed in as ${repositoryName(job.repository)}, and ${what} is not that repository's. A job can act only on its own repository's plans.`;
  return new ServiceError("forbidden", message, "other-repository");
}

/** As the command would name it. */
function refOf({ ref }: CiJob): string {
  const number = pullRequestNumber(ref);
  return number === null ? ref.replace(/^refs\/heads\//, "") : `pull/${number}`;
}

/** A job's plans always get a ref, since only their change set says whose they are. `ref` is the one to fall back on. */
export function asOwnRepository<T extends Named>({ job }: Actor, named: T, ref?: string | null): T {
  if (!job) return named;
  const own = [job.repository, repositoryName(job.repository)].map(repositoryKey);
  const linked = [named.pullRequest, named.ref].map((link) => link && parsePullRequestUrl(link)?.repository);
  if ([named.repository, ...linked].some((repository) => repository && !own.includes(repositoryKey(repository))))
    throw notItsOwn(job, "the repository or pull request that it names");
  return { ...named, repository: job.repository, ref: named.ref ?? ref ?? refOf(job) };
}

export async function requireOwnPlan(
  db: Queryable,
  { job }: Actor,
  { changeSetId }: { changeSetId: string | null },
): Promise<void> {
  if (!job) return;
  const ownSet = and(eq(changeSets.id, changeSetId ?? ""), inRepository(repositoryKey(job.repository)));
  if ((await db.$count(changeSets, ownSet)) === 0) throw notItsOwn(job, "this plan");
}
