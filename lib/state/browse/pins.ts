import { and, eq } from "drizzle-orm";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import { pins } from "@/lib/state/apps/tables";

/** A person's own preference, so it needs no role and leaves no audit entry. */
export async function setPinned(context: Context, appId: string, pinned: boolean): Promise<{ pinned: boolean }> {
  const app = await getApp(context, appId);
  const { db } = context.runtime;
  const actorId = context.actor.id;
  if (pinned) await db.insert(pins).values({ actorId, appId: app.id }).onConflictDoNothing();
  else await db.delete(pins).where(and(eq(pins.actorId, actorId), eq(pins.appId, app.id)));
  return { pinned };
}
