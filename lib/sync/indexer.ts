/** Works through the apps that are owed something. The queue is in the database, so it survives a restart. */
import { and, desc, eq, gt, isNull, lt, not, or, sql } from "drizzle-orm";
import { type App, apps, Work } from "@/lib/apps/tables";
import { among } from "@/lib/db/columns";
import { secretsToFollow } from "@/lib/masking/knowledge";
import { scrubApp } from "@/lib/masking/scrub-app";
import { spreadNewSecrets } from "@/lib/masking/spread";
import { describeError } from "@/lib/runtime/errors";
import type { Runtime } from "@/lib/runtime/runtime";
import { isStorageError } from "@/lib/storage/port";
import { findVersion } from "@/lib/versions/store";
import type { RunTask } from "@/lib/workers/pool";
import { indexVersions, newestReadable, nextBatch } from "./index-versions";
import { findApp } from "./record-history";
import { settleVersions } from "./settle";

/** Apps at once: enough to keep downloads, workers and the database all busy. */
const LANES = 8;
const SPREAD_EVERY_MS = 30_000;
const RETRY_SECONDS = 15;

export const hasWorkDue = and(gt(apps.work, Work.none), or(isNull(apps.retryAt), lt(apps.retryAt, sql`now()`)));

export async function readHead(runtime: Runtime, app: App, run: RunTask): Promise<void> {
  const head = await findVersion(runtime.db, app.id, app.headId);
  if (head && (head.status === "pending" || head.reread)) await indexVersions(runtime, app, [head], run);
}

export async function readHistory(runtime: Runtime, app: App, run: RunTask): Promise<void> {
  for (let batch = await nextBatch(runtime.db, app); batch.length > 0; batch = await nextBatch(runtime.db, app)) {
    runtime.stopping.throwIfAborted();
    await indexVersions(runtime, app, batch, run);
  }
}

/** Clears the app's work, unless more has arrived meanwhile. */
async function finish(runtime: Runtime, app: App): Promise<void> {
  const done = await runtime.db
    .update(apps)
    .set({ work: Work.none, problem: null, retryAt: null, stateId: newestReadable, updatedAt: sql`now()` })
    .where(and(eq(apps.id, app.id), eq(apps.work, Work.history), eq(apps.scrubsWanted, apps.scrubsDone)))
    .returning({ id: apps.id });
  if (done.length > 0) secretsToFollow(runtime).delete(app.id);
}

async function workOn(runtime: Runtime, appId: string): Promise<void> {
  const { db, workers } = runtime;
  const app = await findApp(db, appId);
  if (!app || app.work === Work.none) return;
  if (app.work === Work.head) {
    // Lowered first, so that a version listed from now on raises it again.
    const [lowered = app] = await db.update(apps).set({ work: Work.history }).where(eq(apps.id, appId)).returning();
    return readHead(runtime, lowered, workers.background);
  }
  // Versions that cannot be fetched must not hold up the scrub or the summaries of those that can.
  const failure = await readHistory(runtime, app, workers.background).catch((error: unknown) => ({ error }));
  runtime.stopping.throwIfAborted();
  const read = (await findApp(db, appId)) ?? app;
  if (read.scrubsWanted !== read.scrubsDone) await scrubApp(runtime, read);
  if (!failure || !isStorageError(failure.error, "unavailable")) await settleVersions(runtime, read);
  if (failure) throw failure.error;
  await finish(runtime, app);
}

async function putOff(runtime: Runtime, appId: string, error: unknown): Promise<void> {
  if (runtime.stopping.aborted) return;
  runtime.log.warn({ app: appId }, `sync: ${describeError(error)}`);
  const problem = isStorageError(error)
    ? error.message
    : "Indexing failed and will be tried again. The server's log has the cause.";
  await runtime.db
    .update(apps)
    .set({ problem, retryAt: sql`now() + make_interval(secs => ${RETRY_SECONDS})` })
    .where(eq(apps.id, appId));
}

/** Returns when nothing is due, or all that is due is in other replicas' hands. */
export async function drainIndexQueue(runtime: Runtime): Promise<void> {
  const { db, leases } = runtime;
  const configured = among(
    apps.sourceId,
    runtime.sources.map(({ id }) => id),
  );
  const running = new Map<string, Promise<void>>();
  const elsewhere = new Set<string>();
  let spreadAt = Date.now();

  function start(id: string): void {
    const work = leases
      .ifFree(`app ${id}`, () => workOn(runtime, id).catch((error: unknown) => putOff(runtime, id, error)))
      .catch(() => false)
      .then((ran) => void (ran || elsewhere.add(id)))
      .finally(() => running.delete(id));
    running.set(id, work);
  }

  async function spread(): Promise<void> {
    await leases.ifFree("spread", () => spreadNewSecrets(db));
    spreadAt = Date.now();
  }

  async function takeNext(): Promise<void> {
    const free = not(among(apps.id, [...running.keys(), ...elsewhere]));
    const due = await db
      .select({ id: apps.id })
      .from(apps)
      .where(and(hasWorkDue, configured, free))
      .orderBy(desc(apps.work))
      .limit(LANES - running.size);
    for (const { id } of due) start(id);
  }

  try {
    while (!runtime.stopping.aborted) {
      if (running.size < LANES) await takeNext();
      if (running.size === 0 || Date.now() - spreadAt > SPREAD_EVERY_MS) await spread();
      if (running.size === 0) await takeNext();
      if (running.size === 0) return;
      // The timer lets new heads in while every lane that is running has a long history to read.
      await Promise.race([...running.values(), new Promise((resolve) => setTimeout(resolve, 500))]);
    }
  } finally {
    await Promise.all(running.values());
  }
}
