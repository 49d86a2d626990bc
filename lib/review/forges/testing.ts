import { isNotNull, sql } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { startPublishing } from "./jobs";
import { type Wanted, wantPublished } from "./publications";
import { forges, publications, statuses } from "./tables";

/** One pass of the job, to its end. */
export async function publishDue(runtime: Runtime): Promise<void> {
  // A stored time is rounded, and may lie half a millisecond ahead.
  await runtime.db.execute(sql`select pg_sleep(0.001)`);
  await Promise.all(await startPublishing(runtime));
}

/** Ends every wait, and runs a pass. */
export async function publishLater(runtime: Runtime): Promise<void> {
  const { db } = runtime;
  await db.update(forges).set({ pausedUntil: null });
  await db.update(statuses).set({ repeatAt: sql`now()` }).where(isNotNull(statuses.repeatAt));
  await db.update(publications).set({ dueAt: sql`now()` }).where(isNotNull(publications.dueAt));
  await publishDue(runtime);
}

export async function forgetForges({ db }: Runtime): Promise<void> {
  for (const table of [statuses, publications, forges]) await db.delete(table);
}

export type Wish = Partial<Wanted> & Pick<Wanted, "repository" | "commit">;

export function wish({ db }: Runtime, given: Wish): Promise<void> {
  const state = given.state ?? "pending";
  const usual = { subject: "set", pullRequest: 1, url: "http://127.0.0.1/set", description: `It is ${state}` };
  return db.transaction((tx) => wantPublished(tx, { ...usual, state, comment: `Now ${state}.`, ...given }));
}

export async function publishWish(runtime: Runtime, given: Wish): Promise<void> {
  await wish(runtime, given);
  await publishDue(runtime);
}
