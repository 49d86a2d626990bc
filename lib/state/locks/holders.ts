import { and, eq } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import type { LockInfo } from "@/lib/platform/storage/port/lock-info";
import { shownId } from "@/lib/platform/storage/port/lock-info";
import { locks } from "@/lib/state/apps/tables";
import { operationName } from "@/lib/state/apps/version-words";

export function describeHolder(holder: LockInfo): string {
  const [{ who, operation, created }, id] = [holder, shownId(holder)];
  const clip = (text: string): string => text.slice(0, 200);
  return [
    clip(who) || "an unknown client",
    operation && `for ${clip(operationName(operation))}`,
    created && `since ${created.toISOString()}`,
    id && `(lock ${clip(id)})`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Takes a lock that is gone off the screens now, rather than at the next pass. */
export async function forgetLock(db: Queryable, state: { sourceId: string; key: string }, id: string): Promise<void> {
  const ofState = and(eq(locks.sourceId, state.sourceId), eq(locks.key, state.key));
  for (const { kind, stamp, holder } of await db.select().from(locks).where(ofState)) {
    if (holder.id === id || holder.storeId === id)
      await db.delete(locks).where(and(ofState, eq(locks.kind, kind), eq(locks.stamp, stamp)));
  }
}
