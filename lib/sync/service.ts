import { count, eq, isNotNull, sql } from "drizzle-orm";
import { visibleApps } from "@/lib/apps/service";
import { apps } from "@/lib/apps/tables";
import { can } from "@/lib/auth/access";
import { authorizeList } from "@/lib/auth/authorize";
import { among } from "@/lib/db/columns";
import { estateIsCurrent } from "@/lib/estate/upkeep";
import type { Context } from "@/lib/runtime/context";
import type { Versioning } from "@/lib/storage/port";
import { versions } from "@/lib/versions/tables";
import { hasWorkDue } from "./indexer";
import { type SourceRow, sources } from "./tables";

export interface SourceStatus {
  id: string;
  /** When it was last listed successfully. */
  listedAt: string | null;
  versioning: Versioning;
  problem: string | null;
  warning: string | null;
}

export interface SyncStatus {
  idle: boolean;
  apps: number;
  /** Versions read so far, delete markers aside. */
  versions: number;
  /** Versions listed and not yet read. */
  pending: number;
  /** Apps whose head is among those. */
  pendingHeads: number;
  sources: SourceStatus[];
  /** Changes whenever something that pages show of apps, versions or locks does. */
  stamp: string;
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

export async function getSyncStatus(context: Context): Promise<SyncStatus> {
  await authorizeList(context, "the state of sync");
  const { db, hasher, sources: configured } = context.runtime;
  const ids = configured.map(({ id }) => id);
  const visible = visibleApps(context);
  // In the order that work flows, so that none slips between two of these reads.
  const sourceRows = await loadSources(context);
  const [totals] = await db
    .select({
      apps: sql<number>`(count(*) filter (where ${visible}))::int`,
      updatedAt: sql<string | null>`max(${apps.updatedAt}) filter (where ${visible})`,
      busy: sql<boolean>`coalesce(bool_or(${hasWorkDue}), false) or exists (select from known_secrets where not spread)`,
      locks: sql<string | null>`(select string_agg(stamp, '' order by stamp) from locks
        left join apps on apps.source_id = locks.source_id and apps.key = locks.key
        where ${can(context.actor, "view")} or ${visible})`,
    })
    .from(apps)
    .where(among(apps.sourceId, ids));
  const byStatus = await db
    .select({
      status: versions.status,
      count: count(),
      heads: sql<number>`(count(*) filter (where ${versions.id} = ${apps.headId}))::int`,
    })
    .from(versions)
    .innerJoin(apps, eq(apps.id, versions.appId))
    .where(visible)
    .groupBy(versions.status);
  const total = (include: (status: string) => boolean): number =>
    byStatus.reduce((sum, row) => sum + (include(row.status) ? row.count : 0), 0);

  const statuses = describeSources(context, sourceRows);
  const indexed = !totals?.busy && sourceRows.every((row) => row.passesDone >= row.passesRequested);
  const idle = indexed && (await estateIsCurrent(db));
  return {
    idle,
    apps: totals?.apps ?? 0,
    versions: total((status) => status !== "pending" && status !== "deleted"),
    pending: total((status) => status === "pending"),
    pendingHeads: byStatus.find(({ status }) => status === "pending")?.heads ?? 0,
    sources: statuses,
    stamp: hasher.text(
      JSON.stringify([
        totals?.updatedAt,
        totals?.locks,
        statuses.map((source) => ({ ...source, listedAt: source.listedAt !== null })),
      ]),
    ),
  };
}

/** `full` lists every version of every key, which a pass otherwise does once an hour. */
export async function requestSync(context: Context, full = false): Promise<SyncStatus> {
  await authorizeList(context, "the state of sync");
  const { db, jobs, sources: configured } = context.runtime;
  await db
    .update(sources)
    .set({ passesRequested: sql`${sources.passesRequested} + 1`, ...(full && { fullRequested: true }) });
  await db.update(apps).set({ retryAt: null }).where(isNotNull(apps.retryAt));
  const status = await getSyncStatus(context);
  for (const { id } of configured) jobs.wake(`discover ${id}`);
  return status;
}
