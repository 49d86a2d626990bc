import { and, eq, inArray, isNotNull, sql } from "drizzle-orm";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { authorizeList, perform } from "@/lib/access/acts/authorize";
import type { Permission } from "@/lib/core/permissions/access";
import { can } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import { currentSourceIds, shared } from "@/lib/platform/runtime/runtime";
import { fingerprintOfApps, type Kept, nothingKept, whileUnchanged } from "@/lib/state/apps/fingerprint";
import { hooksOf } from "@/lib/state/apps/hooks";
import { visibleApps } from "@/lib/state/apps/service";
import { apps, versions } from "@/lib/state/apps/tables";
import { releaseIsDue } from "@/lib/state/masking/rules";
import { hasWorkDue } from "./indexer";
import type { SourceStatus, SyncStatus } from "./json";
import { type SourceRow, sources } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    versionCounts: Kept<VersionCounts>;
  }
}

function loadSources({ runtime }: Context): Promise<SourceRow[]> {
  return runtime.db
    .select()
    .from(sources)
    .where(
      among(
        sources.id,
        runtime.sources.map(({ id }) => id),
      ),
    )
    .orderBy(sources.id);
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

export async function listSources(context: Context): Promise<SourceStatus[]> {
  await authorizeList(context, "the sources");
  return describeSources(context, await loadSources(context));
}

type VersionCounts = Pick<SyncStatus, "versions" | "pending" | "pendingHeads">;

/** It reads no version that has been read, since those only ever grow in number. */
async function countVersions(context: Context): Promise<VersionCounts> {
  const visible = visibleApps(context);
  const [counts] = await context.runtime.db
    .select({
      versions: sql<number>`((select coalesce(sum(version_count), 0) from apps where ${visible}) - count(*))::int`,
      pending: sql<number>`count(*)::int`,
      pendingHeads: sql<number>`(count(*) filter (where ${versions.id} = ${apps.headId}))::int`,
    })
    .from(versions)
    .innerJoin(apps, eq(apps.id, versions.appId))
    .where(and(eq(versions.status, "pending"), visible));
  return counts as VersionCounts;
}

/** Every page shows this, so it must stay cheap. Its `idle` does not wait for the views across apps. */
export async function glanceAtSync(context: Context): Promise<SyncStatus> {
  await authorizeList(context, "the state of sync");
  const { runtime, actor } = context;
  const ids = currentSourceIds(runtime);
  const visible = visibleApps(context);
  // In the order that work flows, so that none slips between two of these reads.
  const sourceRows = await loadSources(context);
  const [totals] = await runtime.db
    .select({
      apps: sql<number>`(count(*) filter (where ${visible}))::int`,
      updates: sql<string | null>`${fingerprintOfApps} filter (where ${visible})`,
      busy: sql<boolean>`coalesce(bool_or(${hasWorkDue}), false) or exists (select from facts where not spread) or ${releaseIsDue(runtime)}`,
      locks: sql<string | null>`(select string_agg(stamp, '' order by stamp) from locks
        left join apps on apps.source_id = locks.source_id and apps.key = locks.key
        where ${can(actor, "view")} or ${visible})`,
    })
    .from(apps)
    .where(among(apps.sourceId, ids));
  const counts = await whileUnchanged(shared(runtime, "versionCounts", nothingKept), String(totals?.updates), () =>
    countVersions(context),
  );
  const statuses = describeSources(context, sourceRows);
  return {
    idle: !totals?.busy && sourceRows.every((row) => row.passesDone >= row.passesRequested),
    apps: totals?.apps ?? 0,
    ...counts,
    sources: statuses,
    stamp: runtime.hasher.text(
      JSON.stringify([
        totals?.updates,
        totals?.locks,
        statuses.map((source) => ({ ...source, listedAt: source.listedAt !== null })),
      ]),
    ),
  };
}

export async function getSyncStatus(context: Context): Promise<SyncStatus> {
  const status = await glanceAtSync(context);
  return { ...status, idle: status.idle && (await hooksOf(context.runtime).viewsAreCurrent(context.runtime)) };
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
