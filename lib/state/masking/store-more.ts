import type { Database, Transaction } from "@/lib/platform/db/database";
import { type App, Part } from "@/lib/state/apps/tables";
import { lockApps, orderScrubs } from "./orders";

/**
 * `admitted` is from `lockApps` in the transaction that admitted the file. A scrub ordered since may have ended before
 * this part arrives, so another is ordered with it.
 */
export function storeMore(
  db: Database,
  admitted: Pick<App, "id" | "scrubsWanted">[],
  store: (tx: Transaction) => Promise<void>,
): Promise<void> {
  return db.transaction(async (tx) => {
    const now = await lockApps(
      tx,
      admitted.map(({ id }) => id),
    );
    const overtaken = now.filter(({ scrubsWanted }, index) => scrubsWanted !== admitted[index]?.scrubsWanted);
    await orderScrubs(tx, new Map(overtaken.map(({ id }) => [id, Part.versions])));
    await store(tx);
  });
}
