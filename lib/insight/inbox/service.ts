/** A person's own notifications. Read marks are their bookmarks: nobody else sees them, and they are not audited. */
import { and, desc, eq, isNull, lte, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { notifications } from "@/lib/access/inbox/tables";
import { among } from "@/lib/platform/db/columns";
import { decodeCursor, type Page, toPage } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import { plans } from "@/lib/review/plans/tables";
import { visibleApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import { describe } from "./describe";
import type { inboxQuery, NotificationJson, readMarks, UnreadCount } from "./json";

const MOST_COUNTED = 100;

const { id, userId, planIds, createdAt, readAt } = notifications;
const newestFirst = [desc(createdAt), desc(id)];

/** By today's rights, so that losing an app hides what was told of it. */
function shownTo(context: Context): SQL {
  return sql`${eq(userId, context.actor.id)} and (exists (
    select from ${plans} join ${apps} on ${apps.id} = ${plans.appId}
    where ${plans.id} = any(${planIds}) and ${visibleApps(context)}) or exists (
    select from ${apps} where ${apps.id} = ${notifications.appId} and ${visibleApps(context)}))`;
}

export async function listNotifications(
  context: Context,
  { limit, cursor, unread }: z.infer<typeof inboxQuery>,
): Promise<Page<NotificationJson>> {
  const after = decodeCursor(cursor, z.tuple([z.iso.datetime(), z.string().regex(/^\w+$/)]));
  const older = after && sql`(${createdAt}, ${id}) < (${after[0]}::timestamptz, ${after[1]})`;
  const rows = await context.runtime.db
    .select()
    .from(notifications)
    .where(and(shownTo(context), older, unread ? isNull(readAt) : undefined))
    .orderBy(...newestFirst)
    .limit(limit + 1);
  const { items, next } = toPage(rows, limit, (last) => [last.createdAt, last.id]);
  return { items: await describe(context, items), next };
}

/** One query, on an index of the unread. */
export async function countUnread(context: Context): Promise<UnreadCount> {
  const found = await context.runtime.db
    .select({ id })
    .from(notifications)
    .where(and(shownTo(context), isNull(readAt)))
    .orderBy(...newestFirst)
    .limit(MOST_COUNTED);
  return { unread: found.length, stamp: `${found.length} ${found[0]?.id ?? ""}` };
}

export async function markRead(
  context: Context,
  { ids, until, read }: z.infer<typeof readMarks>,
): Promise<UnreadCount> {
  const chosen = until ? lte(createdAt, new Date(until)) : among(id, ids ?? []);
  await context.runtime.db
    .update(notifications)
    .set({ readAt: read ? sql`now()` : null })
    .where(and(shownTo(context), chosen, read ? isNull(readAt) : undefined));
  return countUnread(context);
}
