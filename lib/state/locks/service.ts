import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { authorizeList, perform } from "@/lib/access/acts/authorize";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { can } from "@/lib/core/permissions/access";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { sourceOf } from "@/lib/platform/runtime/runtime";
import type { StateLock } from "@/lib/platform/storage/port/state-lock";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { appIdOf, nameApp } from "@/lib/state/apps/naming";
import { getApp } from "@/lib/state/apps/service";
import { apps, locks } from "@/lib/state/apps/tables";
import { describeHolder, forgetLock, locksOf } from "./kinds";

const kinds = z.array(z.enum(["file", "dynamodb"]));

export const lockSchema = z.object({
  id: z.string().describe("Terraform's lock ID. Empty if the lock is not in Terraform's form."),
  app: z.object({ id: z.string(), sourceId: z.string(), key: z.string(), name: z.string(), workspace: z.string() }),
  hasState: z.boolean().describe("False for a first apply, whose app does not exist yet."),
  kinds,
  who: z.string(),
  operation: z.string(),
  info: z.string(),
  version: z.string(),
  since: z.date(),
});

export type HeldLock = z.infer<typeof lockSchema>;

/** Oldest first. A client that holds both kinds under one id is listed once. */
export async function listLocks(context: Context): Promise<HeldLock[]> {
  await authorizeList(context, "the locks");
  const { db, sources } = context.runtime;
  const rows = await db
    .select({ lock: locks, appId: apps.id })
    .from(locks)
    .leftJoin(apps, and(eq(apps.sourceId, locks.sourceId), eq(apps.key, locks.key)))
    .orderBy(locks.since, locks.key, locks.kind);
  const held = new Map<string, HeldLock>();
  for (const { lock, appId } of rows) {
    const { sourceId, key, kind, holder, since } = lock;
    const source = sources.find(({ id }) => id === sourceId);
    const app = source && { id: appIdOf(source, key), sourceId, key, ...nameApp(source.settings, key) };
    if (!app || !can(context.actor, "view", app)) continue;
    const name = `${app.id} ${holder.id}`;
    const entry = held.get(name) ?? { ...holder, app, hasState: appId !== null, kinds: [], since };
    held.set(name, { ...entry, kinds: [...entry.kinds, kind] });
  }
  return [...held.values()];
}

export const releaseRequest = z.object({
  app: z.string().describe("The app's id."),
  id: z.string().describe("The lock's id, as listed."),
  reason: z.string().trim().min(1, "say why").max(2000),
});

export const releasedSchema = z.object({ released: kinds });

/** Releases every kind of lock that is held under this id, and no other. */
export async function releaseLock(
  context: Context,
  { app: appId, id, reason }: z.infer<typeof releaseRequest>,
): Promise<z.infer<typeof releasedSchema>> {
  const { db } = context.runtime;
  const app = (await listLocks(context)).find((lock) => lock.app.id === appId)?.app ?? (await getApp(context, appId));
  const act = { permission: "unlock", action: "lock.release", attempt: "release a lock on {app}", app } as const;
  return perform(context, act, async () => {
    const all = locksOf(sourceOf(context.runtime, app));
    const holders = await Promise.all(all.map((lock) => lock.read(app.key)));
    const holder = holders.find((found) => found?.id === id);
    if (!holder) {
      await forgetLock(db, app, id);
      const other = holders.find(Boolean);
      const now = other ? `The state is now locked by ${describeHolder(other)}.` : "The state is not locked.";
      throw new ServiceError(
        "conflict",
        `That lock is no longer held, so nothing was released. ${now}`,
        "lock-changed",
      );
    }
    const audit = (event: Omit<AuditEvent, "app">): Promise<void> =>
      db.transaction((tx) =>
        recordAudit(tx, context, {
          ...event,
          app,
          subject: { label: holder.who.slice(0, 200) || "an unknown client" },
          details: { reason, lock: id, operation: holder.operation.slice(0, 200), ...event.details },
        }),
      );
    await audit({ action: "lock.release-start", phrase: "began to release the lock of {subject} on {app}" });
    const released: StateLock["kind"][] = [];
    try {
      for (const lock of all.reverse()) if ((await lock.release(app.key, id)) === "released") released.push(lock.kind);
    } catch (error) {
      if (!isStorageError(error)) throw error;
      if (error.fault === "forbidden") throw new ServiceError("forbidden", error.message, "storage-forbidden");
      const phrase = "could not release the lock of {subject} on {app}";
      await audit({ action: "lock.release", outcome: "failed", phrase, details: { problem: error.message } });
      throw error;
    }
    await forgetLock(db, app, id);
    if (released.length === 0)
      throw new ServiceError(
        "conflict",
        "Its holder released that lock just now. Nothing was changed.",
        "lock-changed",
      );
    await audit({ action: "lock.release", phrase: "released the lock of {subject} on {app}" });
    return { released };
  });
}
