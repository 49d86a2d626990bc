/** Work that apps are owed. It is in their rows, so it survives a restart. */
import { and, asc, eq, sql } from "drizzle-orm";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { type App, apps, Part, versions, Work } from "@/lib/state/apps/tables";

/** By app, the sum of the parts to scrub. */
export type ScrubOrders = Map<string, number>;

export function addOrder(orders: ScrubOrders, appId: string, parts: number): void {
  orders.set(appId, (orders.get(appId) ?? 0) | parts);
}

/** In order of id, as every writer of several apps must. */
export function lockApps(tx: Transaction, appIds: readonly string[]): Promise<Pick<App, "id" | "scrubsWanted">[]> {
  return tx
    .select({ id: apps.id, scrubsWanted: apps.scrubsWanted })
    .from(apps)
    .where(among(apps.id, appIds))
    .orderBy(asc(apps.id))
    .for("update");
}

/** A scrub masks what is stored further, without the files. */
export async function orderScrubs(tx: Transaction, orders: ScrubOrders): Promise<void> {
  if (orders.size === 0) return;
  await lockApps(tx, [...orders.keys()]);
  const rows = Array.from(orders, ([id, parts]) => ({ id, parts }));
  await tx.execute(sql`
    update apps set scrubs_wanted = scrubs_wanted + 1, scrub_parts = scrub_parts | given.parts::smallint,
      work = greatest(work, ${Work.history})
    from ${columnsOf(rows, ["id", "parts"])} as given (id, parts) where apps.id = given.id`);
}

/** Only reading the files again can lift a mask. What the bucket has lost is scrubbed afterwards, with `parts`. */
export async function orderReread(
  tx: Transaction,
  appIds: readonly string[],
  parts: number = Part.versions,
): Promise<void> {
  if (appIds.length === 0) return;
  await orderScrubs(tx, new Map(appIds.map((id) => [id, parts])));
  await tx.update(apps).set({ work: Work.head }).where(among(apps.id, appIds));
  await tx
    .update(versions)
    .set({ reread: true })
    .where(and(among(versions.appId, appIds), eq(versions.status, "indexed"), eq(versions.gone, false)));
}

export async function everyAppId(db: Queryable): Promise<string[]> {
  return (await db.select({ id: apps.id }).from(apps)).map(({ id }) => id);
}
