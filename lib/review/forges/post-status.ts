/** Brings one status on the forge to what it should be, whatever became of earlier posts. */
import { eq, getTableColumns, sql } from "drizzle-orm";
import { inSeconds } from "@/lib/platform/db/columns";
import type { Database } from "@/lib/platform/db/database";
import { derivedId } from "@/lib/platform/runtime/ids";
import { changedNothing } from "./clients/errors";
import type { Status } from "./clients/model";
import { fitDescription } from "./fit";
import type { OpenRepository } from "./open";
import { statuses } from "./tables";

/** A post that got no answer may still arrive, and overtake later ones. So the latest is repeated after these waits. */
const REPEAT_SECONDS = [10, 60, 600];
/** Near a forge's limit, posts are kept for changes of state, and the last few for taking green back. */
const RESERVED = { forStates: 200, forNotGreen: 20 };
const USED_UP = "This commit has had too many statuses to be given another. Push a new commit.";

export interface StatusPlace {
  id: string;
  subject: string;
  repository: OpenRepository;
}

function withinLimit(status: Status, left: number): Status {
  if (left > RESERVED.forNotGreen || status.state !== "success") return status;
  return { ...status, state: "failure", description: USED_UP };
}

/** Gives the state that now stands. */
export async function postStatus<S extends Status>(
  db: Database,
  place: StatusPlace,
  wanted: S,
): Promise<S["state"] | "failure"> {
  const { id, subject, repository } = place;
  const { driver, client } = repository;
  const here = eq(statuses.id, id);
  const repeatIsDue = sql<boolean | null>`${statuses.repeatAt} <= now()`;
  const [before] = await db
    .select({ ...getTableColumns(statuses), repeatIsDue })
    .from(statuses)
    .where(here);
  const posts = before?.posts ?? 0;
  const left = (driver.statusLimit ?? Number.POSITIVE_INFINITY) - posts;
  const status = withinLimit(
    { ...wanted, description: fitDescription(wanted.description, driver.descriptionLimit) },
    left,
  );
  const { commit, pullRequest, state, description, url } = status;
  const digest = derivedId(commit, state, description, url);
  const stands = before?.digest === digest || (left <= RESERVED.forStates && before?.state === state);
  if (stands && !(before?.repeatIsDue && left > RESERVED.forNotGreen)) {
    await db
      .update(statuses)
      .set({ subject, ...(before?.repeatIsDue && { repeatAt: null }) })
      .where(here);
    return state;
  }

  // Recorded first, so that a crash or a lost answer leaves the status unknown and not as it was.
  const intent = {
    subject,
    address: repository.url,
    pullRequest,
    commit,
    url,
    state: null,
    digest: null,
    posts: posts + 1,
  };
  await db
    .insert(statuses)
    .values({ id, ...intent })
    .onConflictDoUpdate({ target: statuses.id, set: intent });
  try {
    await client.postStatus(status);
  } catch (error) {
    if (changedNothing(error))
      await (before ? db.update(statuses).set(before).where(here) : db.delete(statuses).where(here));
    throw error;
  }
  const followsLostPost = before?.digest === null;
  const repeatsLeft = followsLostPost
    ? REPEAT_SECONDS.length
    : Math.max((before?.repeatsLeft ?? 0) - Number(before?.repeatIsDue ?? 0), 0);
  const wait = REPEAT_SECONDS[REPEAT_SECONDS.length - repeatsLeft];
  const outcome = { commit, state, digest, repeatsLeft, repeatAt: wait === undefined ? null : inSeconds(wait) };
  await db.update(statuses).set(outcome).where(here);
  return state;
}
