/** One attempt to make the forge show what a subject wants. */
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Located } from "@/lib/core/repository/locate";
import { inSeconds } from "@/lib/platform/db/columns";
import { describeError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isForgeError } from "./clients/errors";
import { openRepository } from "./open";
import { postComment } from "./post-comment";
import { settleEarlierStatuses, settleStatus, statusId } from "./settle-statuses";
import { type Forge, type Publication, publications, statuses } from "./tables";

const RETRY_SECONDS = [2, 5, 15, 30, 60, 120];
const STEADY_SECONDS = 300;
/** After about a day of failures, only a status that may be wrongly green is still worth the steady pace. */
const SLOW_AFTER_ATTEMPTS = 300;
const SLOW_SECONDS = 6 * 3600;

/** A status of the subject's stands green, or might, though that is not what it wants. */
export const mayBeWronglyGreen = sql<boolean>`exists (select from ${statuses} where ${and(
  eq(statuses.subject, publications.subject),
  or(eq(statuses.state, "success"), isNull(statuses.state)),
  sql`(${publications.state} <> 'success' or ${publications.commit} <> ${statuses.commit})`,
)})`;

/** Each step is tried whatever became of the others. Gives the failures. */
async function attempt(
  runtime: Runtime,
  forges: Forge[],
  located: Located<Forge>,
  publication: Publication,
): Promise<unknown[]> {
  const { db } = runtime;
  const own = eq(publications.subject, publication.subject);
  const repository = openRepository(runtime, located);
  const publishing = { runtime, forges, repository, publication };
  const failures: unknown[] = [];
  const note = (error: unknown): void => void failures.push(error);
  await settleStatus(publishing).then(async (state) => {
    const { commit, published } = publication;
    if (published?.state === state && published.commit === commit) return;
    await db
      .update(publications)
      .set({ published: { state, commit, at: new Date().toISOString() } })
      .where(own);
  }, note);
  await settleEarlierStatuses(publishing).catch(note);
  await postComment(db, repository, publication).catch(note);
  return failures;
}

function retryAt(attempts: number): SQL {
  const steady = inSeconds(RETRY_SECONDS[attempts] ?? STEADY_SECONDS);
  if (attempts < SLOW_AFTER_ATTEMPTS) return steady;
  return sql`case when ${mayBeWronglyGreen} then ${steady} else ${inSeconds(SLOW_SECONDS)} end`;
}

export async function publish(
  runtime: Runtime,
  forges: Forge[],
  located: Located<Forge>,
  publication: Publication,
): Promise<void> {
  const { db, log } = runtime;
  const { subject, repository, version, attempts } = publication;
  const own = eq(publications.subject, subject);
  await db
    .update(publications)
    .set({ forgeId: located.forge.id, address: located.url })
    .where(and(own, eq(publications.repository, repository)));
  const [failure] = await attempt(runtime, forges, located, publication).catch((error: unknown) => [error]);
  // If the wish changed meanwhile, even one that another replica has since published is compared again.
  const unlessChanged = (time: SQL): SQL =>
    sql`case when ${publications.version} = ${version} then ${time} else now() end`;

  if (failure === undefined) {
    const touched = or(
      eq(statuses.subject, subject),
      eq(statuses.id, statusId(openRepository(runtime, located), publication)),
    );
    const nextRepeat = sql`(select min(${statuses.repeatAt}) from ${statuses} where ${touched})`;
    const done = { publishedVersion: version, attempts: 0, problem: null, failedAt: null };
    return void (await db
      .update(publications)
      .set({ ...done, dueAt: unlessChanged(nextRepeat) })
      .where(own));
  }
  const known = isForgeError(failure) ? failure : undefined;
  const problem = known?.message ?? "Statehouse failed while publishing. Its log has the cause.";
  if (problem !== publication.problem)
    log.warn({ forge: located.forge.url }, `Publishing failed: ${describeError(failure)}`);
  // The forge's pause is wait enough.
  const retry = known?.rateLimited
    ? { dueAt: sql`now()` }
    : { dueAt: unlessChanged(retryAt(attempts)), attempts: sql`${publications.attempts} + 1` };
  await db
    .update(publications)
    .set({ ...retry, publishedVersion: null, problem, failedAt: sql`now()` })
    .where(own);
}
