import { and, eq } from "drizzle-orm";
import type { Typed } from "@/lib/core/secrets/typed";
import type { Queryable } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { LockInfo } from "@/lib/platform/storage/port/lock-info";
import { shownId } from "@/lib/platform/storage/port/lock-info";
import { locks } from "@/lib/state/apps/tables";
import { operationName } from "@/lib/state/apps/version-words";
import { maskedNow } from "@/lib/state/masking/typed-text";

type LockWords = Pick<LockInfo, "who" | "operation" | "info" | "version">;

export type MaskedHolder = Typed<LockWords> & LockInfo;

export function wordsOf({ who, operation, info, version }: LockWords): LockWords {
  return { who, operation, info, version };
}

/** A holder as it may be quoted. Mask it before any of it is cut short. */
export async function maskedHolder(runtime: Runtime, appId: string, holder: LockInfo): Promise<MaskedHolder> {
  return { ...holder, ...(await maskedNow(runtime, appId, wordsOf(holder))) };
}

export function describeHolder(holder: MaskedHolder): string {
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
