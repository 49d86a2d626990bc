import { sql } from "drizzle-orm";
import type { Transaction } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";

const PEOPLE_LOCK = 7_020;

/** Sign-ins and changes to accounts take turns, so that what one has checked still holds when it commits. */
export function peopleTransaction<T>(runtime: Runtime, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return runtime.db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(${PEOPLE_LOCK})`);
    return work(tx);
  });
}
