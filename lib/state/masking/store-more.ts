/** For a file too large to store in one short transaction: its remainder follows, a part at a time. */

import { asc, sql } from "drizzle-orm";
import { among } from "@/lib/platform/db/columns";
import type { Database, Transaction } from "@/lib/platform/db/database";
import { apps, Work } from "@/lib/state/apps/tables";

/** How many scrubs each app has been ordered. */
export type ScrubOrders = Map<string, number>;

/** Locks the apps' rows. */
export async function scrubOrders(tx: Transaction, appIds: string[]): Promise<ScrubOrders> {
  const rows = await tx
    .select({ id: apps.id, wanted: apps.scrubsWanted })
    .from(apps)
    .where(among(apps.id, appIds))
    .orderBy(asc(apps.id))
    .for("update");
  return new Map(rows.map(({ id, wanted }) => [id, wanted]));
}

/**
 * `checked` is from the transaction in which the file was checked against the known secrets. A scrub ordered since
 * may have ended before this part arrives, so another is ordered with it.
 */
export function storeMore(
  db: Database,
  checked: ScrubOrders,
  store: (tx: Transaction) => Promise<void>,
): Promise<void> {
  return db.transaction(async (tx) => {
    const now = await scrubOrders(tx, [...checked.keys()]);
    const overtaken = [...checked].flatMap(([id, wanted]) => (now.get(id) === wanted ? [] : [id]));
    if (overtaken.length > 0) {
      await tx
        .update(apps)
        .set({ scrubsWanted: sql`${apps.scrubsWanted} + 1`, work: sql`greatest(${apps.work}, ${Work.history})` })
        .where(among(apps.id, overtaken));
    }
    await store(tx);
  });
}
