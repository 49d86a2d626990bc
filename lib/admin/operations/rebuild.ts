/**
 * A rebuild deletes no app or version. It queues each to be read again, so that ids, open plans, expired versions and
 * what is known of secrets all stay, pages keep working, and any replica can carry on with it.
 */

import { and, eq, inArray, notInArray, sql } from "drizzle-orm";
import { type Audited, audited } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { ESTATE_INDEX_TABLES } from "@/lib/insight/estate/upkeep";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import type { Context } from "@/lib/platform/runtime/context";
import { apps, versions, Work } from "@/lib/state/apps/tables";
import { ignoredObjects, sources } from "@/lib/state/sync/tables";
import { getSystemStatus, type SystemStatus } from "./system";

const DEADLOCK = "40P01";
const ATTEMPTS = 4;

async function queueEverything(tx: Transaction, context: Context): Promise<Audited<void>> {
  const sourceIds = context.runtime.sources.map(({ id }) => id);
  const inSources = among(apps.sourceId, sourceIds);
  const appIds = tx.select({ id: apps.id }).from(apps).where(inSources);
  // Apps before their versions and in order of id, as sync locks them.
  const locked = await tx.select({ id: apps.id }).from(apps).where(inSources).orderBy(apps.id).for("update");
  await tx.update(apps).set({ work: Work.head, retryAt: null, updatedAt: sql`now()` }).where(inSources);
  const { rowCount } = await tx
    .update(versions)
    .set({ reread: true, summary: null })
    .where(
      and(
        inArray(versions.appId, appIds),
        eq(versions.gone, false),
        notInArray(versions.status, ["pending", "deleted"]),
      ),
    );
  await tx
    .update(versions)
    .set({ comparedTo: null })
    .where(and(inArray(versions.appId, appIds), inArray(versions.status, ["deleted", "empty"])));
  for (const table of ESTATE_INDEX_TABLES) await tx.execute(sql`delete from ${sql.identifier(table)}`);
  await tx.delete(ignoredObjects);
  await tx.update(sources).set({ passesRequested: sql`${sources.passesRequested} + 1`, fullRequested: true });
  return audited(tx, context, {
    action: "system.rebuild",
    phrase: "started a rebuild of the index",
    details: { apps: locked.length, versions: rowCount },
  });
}

async function queueDespiteDeadlocks(context: Context): Promise<Audited<void>> {
  const { db, leases } = context.runtime;
  for (let attempt = 1; ; attempt++) {
    try {
      return await leases.inTurn("estate", () => db.transaction((tx) => queueEverything(tx, context)));
    } catch (error) {
      const { code } = ((error as Error).cause ?? {}) as { code?: string };
      if (code !== DEADLOCK || attempt === ATTEMPTS) throw error;
    }
  }
}

export async function rebuildIndex(context: Context): Promise<SystemStatus> {
  const { jobs, sources: configured } = context.runtime;
  const act = { permission: "admin", action: "system.rebuild", attempt: "rebuild the index" } as const;
  await perform(context, act, () => queueDespiteDeadlocks(context));
  const status = await getSystemStatus(context);
  for (const { id } of configured) jobs.wake(`discover ${id}`);
  return status;
}
