/** Decides what each status that a subject touches should say. */
import { and, eq, isNull, ne } from "drizzle-orm";
import { repositoryKey } from "@/lib/core/repository/address";
import { locateRepository } from "@/lib/core/repository/locate";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { ForgeError, isRefusal } from "./clients/errors";
import type { WantedState } from "./clients/model";
import { locatePublication } from "./locate";
import { type OpenRepository, openRepository } from "./open";
import { postStatus } from "./post-status";
import { queueAgain } from "./publications";
import { isCommitHash } from "./pull-requests";
import { type Forge, type PostedStatus, type Publication, publications, statuses } from "./tables";

const WORST_FIRST: WantedState[] = ["failure", "pending", "success"];
const WITHDRAWN = "This is no longer the commit under review.";

export interface Publishing {
  runtime: Runtime;
  forges: Forge[];
  repository: OpenRepository;
  publication: Publication;
}

type Target = Pick<Publication, "commit" | "pullRequest">;

export function statusId({ url, driver }: OpenRepository, { commit, pullRequest }: Target): string {
  return derivedId(repositoryKey(url), driver.statusOnPullRequest && pullRequest ? `#${pullRequest}` : commit);
}

async function othersAt(
  { runtime, forges, publication }: Publishing,
  repository: OpenRepository,
  target: Target,
): Promise<Publication[]> {
  const sameCommit = and(eq(publications.commit, target.commit), ne(publications.subject, publication.subject));
  const rows = await runtime.db.select().from(publications).where(sameCommit);
  return rows.filter((row) => {
    const url = locatePublication(forges, row)?.url;
    return url && statusId({ ...repository, url }, row) === statusId(repository, target);
  });
}

/**
 * Two pull requests can have one head, and the approval of one must not open the other. A merge commit is its pull
 * request's, although its plans may first have formed a set of their own while the forge could not be asked.
 */
async function spokesman({ client }: OpenRepository, candidates: Publication[]): Promise<Publication | undefined> {
  if (candidates.length < 2) return candidates[0];
  const [mergeable, merged]: [Publication[], Publication[]] = [[], []];
  for (const candidate of candidates) {
    const request = candidate.pullRequest === null ? null : await client.pullRequest(candidate.pullRequest);
    if (request?.state === "open" && request.headCommit === candidate.commit) mergeable.push(candidate);
    if (request?.state === "merged" && request.mergeCommit === candidate.commit) merged.push(candidate);
  }
  const rank = ({ state }: Publication): number => WORST_FIRST.indexOf(state);
  return ([mergeable, merged].find((some) => some.length > 0) ?? candidates).sort(
    (a, b) => rank(a) - rank(b) || a.subject.localeCompare(b.subject),
  )[0];
}

/** Gives the state that now stands on the subject's commit. */
export async function settleStatus(publishing: Publishing): Promise<WantedState> {
  const { runtime, repository, publication } = publishing;
  if (!isCommitHash(publication.commit)) {
    throw new ForgeError("A status needs the commit's full hash. Give it with --commit.", 400);
  }
  const others = await othersAt(publishing, repository, publication);
  const wanted = (await spokesman(repository, [publication, ...others])) ?? publication;
  const place = { id: statusId(repository, publication), subject: wanted.subject, repository };
  return postStatus(runtime.db, place, wanted);
}

async function leave(publishing: Publishing, repository: OpenRepository, left: PostedStatus): Promise<void> {
  const { db } = publishing.runtime;
  const here = eq(statuses.id, left.id);
  const heir = await spokesman(repository, await othersAt(publishing, repository, left));
  if (heir) {
    await postStatus(db, { id: left.id, subject: left.subject, repository }, heir);
    await db.update(statuses).set({ subject: heir.subject }).where(here);
    return queueAgain(db, eq(publications.subject, heir.subject));
  }
  const mayBeGreen = left.state === "success" || left.state === null || left.repeatAt !== null;
  const request =
    mayBeGreen && left.pullRequest !== null ? await repository.client.pullRequest(left.pullRequest) : null;
  // On what was merged, green is history.
  if (!mayBeGreen || (request?.state === "merged" && request.headCommit === left.commit)) {
    return void (await db.delete(statuses).where(here));
  }
  try {
    await postStatus(db, { ...left, repository }, { ...left, state: "withdrawn", description: WITHDRAWN });
    await db.delete(statuses).where(and(here, isNull(statuses.repeatAt)));
  } catch (error) {
    // The commit itself is gone.
    if (!isRefusal(error, 404, 422)) throw error;
    await db.delete(statuses).where(here);
  }
}

/** Takes green back from the commits that the subject has left, since a forced push could make one the head again. */
export async function settleEarlierStatuses(publishing: Publishing): Promise<void> {
  const { runtime, forges, repository, publication } = publishing;
  const current = isCommitHash(publication.commit) ? statusId(repository, publication) : "";
  const earlier = and(eq(statuses.subject, publication.subject), ne(statuses.id, current));
  for (const left of await runtime.db.select().from(statuses).where(earlier)) {
    const located = locateRepository(forges, left.address);
    if (located) await leave(publishing, openRepository(runtime, located), left);
    else await runtime.db.delete(statuses).where(eq(statuses.id, left.id));
  }
}
