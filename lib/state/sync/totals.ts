/** What `GET /sync` counts over every app. Each open tab asks every few seconds, and mostly nothing has changed. */
import { and, eq, sql } from "drizzle-orm";
import { can } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import { prepareRead, query, read } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import { currentSourceIds, shared } from "@/lib/platform/runtime/runtime";
import { fingerprintOfApps, type Kept, nothingKept } from "@/lib/state/apps/fingerprint";
import { visibleApps } from "@/lib/state/apps/service";
import { apps, versions } from "@/lib/state/apps/tables";
import { releaseIsDue } from "@/lib/state/masking/rules";
import { hasWorkDue } from "./indexer";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    /** By what the reader may see. */
    syncTotals: Kept<Totals>;
  }
}

export interface Totals {
  /** The database's own name for the writes that had been committed. Any write, by any replica, changes it. */
  snapshot: string;
  readAt: number;
  apps: number;
  listed: number;
  pending: number;
  pendingHeads: number;
  updates: string | null;
  locks: string | null;
  busy: boolean;
  /** An app's retry can fall due without a write. */
  waiting: boolean;
  /** Filled in by whoever first asks. */
  viewsAreCurrent?: boolean;
}

const SNAPSHOT = sql<string>`txid_current_snapshot()::text`;

const LONG_BACKLOG = 1000;
/** More than sync can read. */
const VERSIONS_PER_MS = 5;
const LONGEST_REUSE_MS = 5000;

/** Counting a long backlog for every request would slow it. Its last count serves while it cannot have ended. */
function isFarFromDone({ busy, pending, pendingHeads, readAt }: Totals): boolean {
  const left = pendingHeads || pending;
  const age = performance.now() - readAt;
  return busy && left > LONG_BACKLOG && age < Math.min(LONGEST_REUSE_MS, left / VERSIONS_PER_MS);
}

function readerOf({ actor }: Context): string {
  return JSON.stringify(can(actor, "view") || [can(actor, "view", "any"), actor.grants]);
}

const readSnapshot = prepareRead([], () => query.select({ snapshot: SNAPSHOT }).from(sql`(select) as once`));

/** For a poll, which mostly finds nothing new: even planning the totals' statement is then most of its cost. */
export async function totalsIfUnchanged(context: Context): Promise<Totals | undefined> {
  const known = context.runtime.memory.syncTotals?.get(readerOf(context));
  if (!known || known.busy || known.waiting) return undefined;
  const [now] = await readSnapshot(context.runtime.db);
  return now?.snapshot === known.snapshot ? known : undefined;
}

/** It reads no row if nothing at all has been written since the last time. */
export async function readTotals(context: Context): Promise<Totals> {
  const { runtime, actor } = context;
  const kept = shared(runtime, "syncTotals", nothingKept);
  const reader = readerOf(context);
  const known = kept.get(reader);
  if (known && isFarFromDone(known)) return known;
  const hasChanged = sql`${SNAPSHOT} <> ${known?.waiting === false ? known.snapshot : ""}`;
  const visible = visibleApps(context);
  const [[ofApps], [ofPending]] = await Promise.all([
    read(
      runtime.db,
      query
        .select({
          snapshot: SNAPSHOT,
          apps: sql<number>`count(*) filter (where ${visible})`,
          listed: sql<number>`coalesce(sum(version_count) filter (where ${visible}), 0)`,
          updates: sql<string | null>`(${fingerprintOfApps} filter (where ${visible}))::text`,
          busy: sql<boolean>`coalesce(bool_or(${hasWorkDue}), false) or exists (select from facts where not spread) or ${releaseIsDue(runtime)}`,
          waiting: sql<boolean>`count(${apps.retryAt}) > 0`,
          locks: sql<string | null>`(select string_agg(stamp, '' order by stamp) from locks
            left join apps on apps.source_id = locks.source_id and apps.key = locks.key
            where ${can(actor, "view")} or ${visible})`,
        })
        .from(apps)
        .where(and(hasChanged, among(apps.sourceId, currentSourceIds(runtime)))),
    ),
    read(
      runtime.db,
      query
        .select({
          pending: sql<number>`count(*)`,
          pendingHeads: sql<number>`count(*) filter (where ${versions.id} = ${apps.headId})`,
        })
        .from(versions)
        .innerJoin(apps, eq(apps.id, versions.appId))
        .where(and(hasChanged, eq(versions.status, "pending"), visible)),
    ),
  ]);
  if (!ofApps || !ofPending) throw new Error("An aggregate gives one row.");
  if (known?.waiting === false && known.snapshot === ofApps.snapshot) return known;
  const totals = { ...ofApps, ...ofPending, readAt: performance.now() };
  kept.set(reader, totals);
  return totals;
}
