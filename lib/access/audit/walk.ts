import { asc, desc, gt, type SQL } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import { type AuditEntry, auditEntries } from "./tables";

/** Hashing this many takes a few milliseconds, and other requests run between batches. */
const BATCH = 1000;

/** In the chain's order. */
export async function* entriesAfter(db: Queryable, seq?: number, signal?: AbortSignal): AsyncGenerator<AuditEntry> {
  let batch: AuditEntry[] = [];
  do {
    signal?.throwIfAborted();
    const after = batch.at(-1)?.seq ?? seq;
    batch = await db
      .select()
      .from(auditEntries)
      .where(after === undefined ? undefined : gt(auditEntries.seq, after))
      .orderBy(asc(auditEntries.seq))
      .limit(BATCH);
    yield* batch;
  } while (batch.length === BATCH);
}

export async function newestEntry(db: Queryable, condition?: SQL): Promise<AuditEntry | undefined> {
  const [entry] = await db.select().from(auditEntries).where(condition).orderBy(desc(auditEntries.seq)).limit(1);
  return entry;
}
