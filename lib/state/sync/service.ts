import { inArray, isNotNull, sql } from "drizzle-orm";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { authorizeList, perform } from "@/lib/access/acts/authorize";
import type { Permission } from "@/lib/core/permissions/access";
import { can } from "@/lib/core/permissions/access";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import { hooksOf } from "@/lib/state/apps/hooks";
import { apps } from "@/lib/state/apps/tables";
import type { SourceStatus, SyncStatus } from "./json";
import { type SourceRow, sources } from "./tables";
import { readTotals, type Totals, totalsIfUnchanged } from "./totals";

const readSources = prepareRead(["ids"], ({ ids }) =>
  query.select().from(sources).where(sql`${sources.id} = any(${ids}::text[])`).orderBy(sources.id),
);

function loadSources({ runtime }: Context): Promise<SourceRow[]> {
  return readSources(runtime.db, { ids: runtime.sources.map(({ id }) => id) });
}

/** Someone with access to only some apps learns neither the buckets' names nor keys from an error. */
function describeSources(context: Context, rows: SourceRow[]): SourceStatus[] {
  const seesAll = can(context.actor, "view");
  return rows.map(({ id, listedAt, versioning, problem, warning }, index) => ({
    id: seesAll ? id : `source ${index + 1}`,
    listedAt: listedAt?.toISOString() ?? null,
    versioning,
    problem: problem && (seesAll ? problem : "Storage cannot be read. Tell an admin."),
    warning: seesAll ? warning : null,
  }));
}

/** The totals are never older than the sources, so no work can slip from a pass to the apps between the two. */
async function readStatus(
  context: Context,
  firstTry: (context: Context) => Promise<Totals | undefined>,
): Promise<{ status: SyncStatus; totals: Totals }> {
  await authorizeList(context, "the state of sync");
  const [sourceRows, found] = await Promise.all([loadSources(context), firstTry(context)]);
  const totals = found ?? (await readTotals(context));
  const { apps, listed, pending, pendingHeads, updates, locks, busy } = totals;
  const statuses = describeSources(context, sourceRows);
  const shown = statuses.map((source) => ({ ...source, listedAt: source.listedAt !== null }));
  const status = {
    idle: !busy && sourceRows.every((row) => row.passesDone >= row.passesRequested),
    ...{ apps, versions: listed - pending, pending, pendingHeads },
    sources: statuses,
    stamp: context.runtime.hasher.text(JSON.stringify([updates, locks, shown])),
  };
  return { status, totals };
}

/** Every page shows this, so it must stay cheap. Its `idle` does not wait for the views across apps. */
export async function glanceAtSync(context: Context): Promise<SyncStatus> {
  return (await readStatus(context, readTotals)).status;
}

export async function getSyncStatus(context: Context): Promise<SyncStatus> {
  const { status, totals } = await readStatus(context, totalsIfUnchanged);
  if (!status.idle) return status;
  totals.viewsAreCurrent ??= await hooksOf(context.runtime).viewsAreCurrent(context.runtime);
  return { ...status, idle: totals.viewsAreCurrent };
}

const ANOTHER_PASS = { passesRequested: sql`${sources.passesRequested} + 1` };

/** Does what a poll does not: lists every version if `full`, and ends the wait of apps whose last read failed. */
function forcePass(context: Context, permission: Permission, full: boolean): Promise<void> {
  const action = "system.sync";
  return perform(context, { permission, action, attempt: "list every version in the sources" }, () =>
    context.runtime.db.transaction(async (tx) => {
      const waiting = tx
        .select({ id: apps.id })
        .from(apps)
        .where(isNotNull(apps.retryAt))
        .orderBy(apps.id)
        .for("update");
      const retried = await tx
        .update(apps)
        .set({ retryAt: null })
        .where(inArray(apps.id, waiting))
        .returning({ id: apps.id });
      await tx.update(sources).set({ ...ANOTHER_PASS, ...(full && { fullRequested: true }) });
      if (!full && retried.length === 0) return nothingDone();
      const phrase = full ? "started a listing of every version" : "retried the apps that could not be read";
      return audited(tx, context, { action, phrase, details: { appsRetried: retried.length } });
    }),
  );
}

/** Anyone who sees an app may bring the next poll forward. `full` is what a pass otherwise does once an hour. */
export async function requestSync(context: Context, full = false): Promise<SyncStatus> {
  await authorizeList(context, "the state of sync");
  const { db, jobs, sources: configured } = context.runtime;
  const permission = can(context.actor, "admin") ? "admin" : "sync";
  if (full || can(context.actor, permission)) await forcePass(context, permission, full);
  else await db.update(sources).set(ANOTHER_PASS);
  const status = await getSyncStatus(context);
  for (const { id } of configured) jobs.wake(`discover ${id}`);
  return status;
}
