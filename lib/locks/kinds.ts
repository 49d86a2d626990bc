import { and, eq } from "drizzle-orm";
import type { Queryable } from "@/lib/db/database";
import type { Source } from "@/lib/runtime/sources";
import { fileLock } from "@/lib/storage/locks/file-lock";
import type { LockInfo } from "@/lib/storage/locks/lock-info";
import type { StateLock } from "@/lib/storage/locks/state-lock";
import { operationName } from "@/lib/versions/words";
import { locks } from "./tables";

/** In the order that Terraform takes them. */
export function locksOf({ storage, lockTable }: Source): StateLock[] {
  return lockTable ? [fileLock(storage), lockTable] : [fileLock(storage)];
}

export function describeHolder({ id, who, operation, created }: LockInfo): string {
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
    if (holder.id === id) await db.delete(locks).where(and(ofState, eq(locks.kind, kind), eq(locks.stamp, stamp)));
  }
}
