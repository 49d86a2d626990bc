import { and, eq, inArray, or, sql } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import { describeError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Job } from "@/lib/platform/runtime/scheduler";
import type { Source } from "@/lib/platform/storage/port/source";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { hooksOf } from "@/lib/state/apps/hooks";
import { qualifyNamesakes } from "@/lib/state/apps/namesakes";
import { apps, versions, Work } from "@/lib/state/apps/tables";
import { adoptRules } from "@/lib/state/masking/rules";
import { discover, UNRECORDED } from "./discover";
import { drainIndexQueue } from "./indexer";
import { type SourceRow, sources } from "./tables";
import { watchApps } from "./watch";

export async function passIfDue(runtime: Runtime, source: Source): Promise<void> {
  const { db, settings } = runtime;
  const thisSource = eq(sources.id, source.id);
  const due = sql`${sources.passesRequested} > ${sources.passesDone} or ${sources.triedAt} < now() - make_interval(secs => ${settings.pollSeconds})`;
  const dueRow = async (): Promise<SourceRow | undefined> =>
    (
      await db
        .select()
        .from(sources)
        .where(and(thisSource, sql`(${due})`))
    )[0];
  if (!(await dueRow())) return;
  await runtime.leases.ifFree(`source ${source.id}`, async () => {
    const row = await dueRow();
    if (!row) return;
    const outcome = await discover(runtime, source, row).then(
      (learned) => ({
        ...learned,
        problem: null,
        fullRequested: sql`${sources.fullRequested} and ${sources.passesRequested} > ${row.passesRequested}`,
      }),
      async (error: unknown) => {
        if (!isStorageError(error)) {
          // The pass stays owed, but the page says why nothing moves.
          if (!runtime.stopping.aborted) await db.update(sources).set({ problem: UNRECORDED }).where(thisSource);
          throw error;
        }
        if (error.message !== row.problem) runtime.log.warn({ source: source.id }, describeError(error));
        return { problem: error.message };
      },
    );
    await db
      .update(sources)
      .set({ ...outcome, passesDone: row.passesRequested, triedAt: sql`now()` })
      .where(thisSource);
  });
}

/** Settings may have changed since the last start: a passphrase, a worker's memory, a workspace prefix. */
async function adoptSettings(runtime: Runtime, source: Source): Promise<void> {
  const ofSource = eq(apps.sourceId, source.id);
  await runtime.db.transaction(async (tx) => {
    const worthRetrying = or(
      eq(versions.problemCode, "out-of-memory"),
      source.settings.passphrase ? eq(versions.status, "encrypted") : undefined,
    );
    const retried = await tx
      .update(versions)
      .set({ reread: true })
      .where(
        and(
          worthRetrying,
          eq(versions.gone, false),
          inArray(versions.appId, tx.select({ id: apps.id }).from(apps).where(ofSource)),
        ),
      )
      .returning({ appId: versions.appId });
    await tx
      .update(apps)
      .set({ work: Work.head })
      .where(
        among(
          apps.id,
          retried.map(({ appId }) => appId),
        ),
      );
    for (const app of await tx
      .select({ id: apps.id, key: apps.key, name: apps.name, workspace: apps.workspace })
      .from(apps)
      .where(ofSource)) {
      const named = source.keys.nameOf(app.key);
      if (named.name !== app.name || named.workspace !== app.workspace)
        await tx.update(apps).set(named).where(eq(apps.id, app.id));
    }
    await tx
      .insert(sources)
      .values({ id: source.id })
      .onConflictDoUpdate({
        target: sources.id,
        set: { passesRequested: sql`${sources.passesRequested} + 1`, fullRequested: true },
      });
  });
}

export async function prepareSync(runtime: Runtime): Promise<void> {
  // Before the server answers, so that every write from then on counts as watched.
  for (const { id } of runtime.sources) await hooksOf(runtime).onSourceAdopted(runtime, id);
  await adoptRules(runtime);
  for (const source of runtime.sources) await adoptSettings(runtime, source);
  await runtime.db.transaction((tx) => qualifyNamesakes(tx, runtime));
}

/** A job for each source, so that one that hangs delays no other. */
export function syncJobs(runtime: Runtime): Job[] {
  const pollMs = runtime.settings.pollSeconds * 1000;
  const everyMs = Math.min(1000, pollMs);
  return [
    ...runtime.sources.map((source) => ({
      name: `discover ${source.id}`,
      everyMs,
      // A whole fraction of a poll, so that a look falls just after each is due.
      restsUpToMs: pollMs / Math.max(2, Math.ceil(pollMs / 5000)),
      run: () => passIfDue(runtime, source),
    })),
    ...runtime.sources.map((source) => ({
      name: `watch ${source.id}`,
      everyMs: pollMs,
      restsUpToMs: pollMs,
      run: () => watchApps(runtime, source),
    })),
    { name: "index", everyMs: 1000, run: drainIndexQueue },
  ];
}
