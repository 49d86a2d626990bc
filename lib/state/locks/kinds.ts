import { and, eq } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import type { Source } from "@/lib/platform/runtime/sources";
import type { LockInfo } from "@/lib/platform/storage/port/lock-info";
import type { StateLock } from "@/lib/platform/storage/port/state-lock";
import { fileLock } from "@/lib/platform/storage/s3/file-lock";
import { locks } from "@/lib/state/apps/tables";
import { operationName } from "@/lib/state/apps/version-words";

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
