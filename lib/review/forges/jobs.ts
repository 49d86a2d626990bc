/** One replica at a time publishes to each forge, so that its requests go in order. */
import { and, asc, desc, eq, lte, sql } from "drizzle-orm";
import { describeError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import { allForges, locatePublication } from "./locate";
import { isPaused } from "./open";
import { mayBeWronglyGreen, publish } from "./publish";
import { forges, type Publication, publications } from "./tables";

const isDue = lte(publications.dueAt, sql`now()`);

/** The most urgent first. */
function due({ db }: Runtime): Promise<Pick<Publication, "subject" | "repository" | "address" | "version">[]> {
  const { subject, repository, address, version, dueAt, attempts } = publications;
  return db
    .select({ subject, repository, address, version })
    .from(publications)
    .where(isDue)
    .orderBy(desc(mayBeWronglyGreen), asc(attempts), asc(dueAt));
}

async function drain(runtime: Runtime, forgeId: string): Promise<void> {
  const { db, stopping } = runtime;
  // Read afresh each time: a wish, a token or a pause may have changed during the last request.
  while (!stopping.aborted && (await db.$count(forges, and(eq(forges.id, forgeId), isPaused))) === 0) {
    const connections = await allForges(db);
    const next = (await due(runtime)).find((row) => locatePublication(connections, row)?.forge.id === forgeId);
    if (!next) return;
    const [publication] = await db.select().from(publications).where(eq(publications.subject, next.subject));
    const located = publication && locatePublication(connections, publication);
    if (publication && located?.forge.id === forgeId) await publish(runtime, connections, located, publication);
  }
}

/** Starts on every forge that has work, and gives a promise for each. */
export async function startPublishing(runtime: Runtime): Promise<Promise<unknown>[]> {
  const { db, leases } = runtime;
  const waiting = await due(runtime);
  if (waiting.length === 0) return [];
  const connections = await allForges(db);
  const busy = new Set<string>();
  for (const row of waiting) {
    const forge = locatePublication(connections, row)?.forge;
    if (forge) busy.add(forge.id);
    else {
      // It is queued again when a forge is connected.
      const unchanged = and(eq(publications.subject, row.subject), eq(publications.version, row.version));
      await db.update(publications).set({ dueAt: null, forgeId: null, problem: null, failedAt: null }).where(unchanged);
    }
  }
  return [...busy].map((id) => leases.ifFree(`forge ${id}`, () => drain(runtime, id)));
}

/** It does not wait for them, so that a forge that hangs delays no other. */
async function run(runtime: Runtime): Promise<void> {
  for (const work of await startPublishing(runtime)) {
    work.catch(
      (error: unknown) => runtime.stopping.aborted || runtime.log.error({ job: "forges" }, describeError(error)),
    );
  }
}

export const forgeJobs: Job[] = [{ name: "forges", everyMs: 500, run }];
