/** Holds a plan's notification back, so that its set is told of in one message. */
import { and, eq, sql } from "drizzle-orm";
import type { Transaction } from "@/lib/platform/db/database";
import { inRepository } from "./enter";
import { type ChangeSetRow, changeSetNews, changeSets, type NewsEvent } from "./tables";

const SECONDS_FOR_OTHER_JOBS = 5;
/** Only a pipeline that has died takes this long to say that its plans are all there. */
const SECONDS_FOR_COMPLETION = 900;

export async function tellIn(tx: Transaction, changeSetId: string, event: NewsEvent, seconds: number): Promise<void> {
  await tx
    .update(changeSetNews)
    .set({ dueAt: sql`clock_timestamp() + make_interval(secs => ${seconds})` })
    .where(and(eq(changeSetNews.changeSetId, changeSetId), eq(changeSetNews.event, event)));
}

export async function holdNews(
  tx: Transaction,
  news: { changeSetId: string; event: NewsEvent; planId: string },
  seconds: number,
): Promise<void> {
  await tx
    .insert(changeSetNews)
    .values({ ...news, dueAt: sql`clock_timestamp()` })
    .onConflictDoNothing();
  await tellIn(tx, news.changeSetId, news.event, seconds);
}

/** A pipeline that submits one plan never says that it is done, so its word is awaited only where it is likely to come. */
export async function secondsToAwaitMorePlans(tx: Transaction, set: ChangeSetRow, batch: boolean): Promise<number> {
  if (batch) return SECONDS_FOR_COMPLETION;
  if (set.complete || set.repositoryKey === "") return SECONDS_FOR_OTHER_JOBS;
  const [completed] = await tx
    .select({ id: changeSets.id })
    .from(changeSets)
    .where(and(inRepository(set.repositoryKey), changeSets.complete))
    .limit(1);
  return completed ? SECONDS_FOR_COMPLETION : SECONDS_FOR_OTHER_JOBS;
}
