/** A set's threads as one reader may know them. */
import { asc, eq } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { type Actor, can } from "@/lib/core/permissions/access";
import type { Queryable } from "@/lib/platform/db/database";
import type { AnyComment, AppSpot } from "@/lib/review/plans/review-model";
import { type SetCommentRow, setComments } from "@/lib/review/plans/review-tables";
import { plans } from "@/lib/review/plans/tables";
import { shownComment } from "@/lib/review/plans/threads";
import { type App, apps } from "@/lib/state/apps/tables";

export interface SetThread {
  id: string;
  /** Null for a thread on the whole set. */
  spots: AppSpot[] | null;
  /** A name. Null while the thread is open. */
  resolvedBy: string | null;
  canReply: boolean;
  canResolve: boolean;
  comments: AnyComment[];
}

export interface SetApp {
  app: App;
  /** It has a plan in the set now. One that has left keeps its threads. */
  member: boolean;
}

/** Hidden ones included. */
export async function appsOfSet(db: Queryable, setId: string): Promise<SetApp[]> {
  const rows = await db
    .select({ app: apps, member: plans.member })
    .from(plans)
    .innerJoin(apps, eq(apps.id, plans.appId))
    .where(eq(plans.changeSetId, setId))
    .orderBy(asc(plans.member));
  return [...new Map(rows.map((row) => [row.app.id, row])).values()];
}

export function concernedBy({ appIds }: Pick<SetCommentRow, "appIds">, all: readonly SetApp[]): SetApp[] {
  const named = appIds && new Set(appIds);
  return all.filter(({ app }) => named?.has(app.id) ?? true);
}

export function mayDoInAny(actor: Actor, permission: "view" | "comment", concerned: readonly SetApp[]): boolean {
  return can(actor, permission) || concerned.some(({ app }) => can(actor, permission, app));
}

/** An open thread can hold back every app that it concerns, so rights over some of them do not settle it. */
export function mayResolve(actor: Actor, first: SetCommentRow, concerned: readonly SetApp[]): boolean {
  if (!mayDoInAny(actor, "comment", concerned)) return false;
  return first.authorId === actor.id || concerned.every(({ app, member }) => !member || can(actor, "comment", app));
}

/** Oldest first. The caller has authorised the set. */
export async function threadsOfSet(db: Queryable, actor: Actor, setId: string): Promise<SetThread[]> {
  const rows = await db
    .select()
    .from(setComments)
    .where(eq(setComments.changeSetId, setId))
    .orderBy(asc(setComments.seq));
  const all = rows.length > 0 ? await appsOfSet(db, setId) : [];
  const visible = new Set(all.flatMap(({ app }) => (can(actor, "view", app) ? app.id : [])));
  return [...groupBy(rows, ({ threadId }) => threadId).values()].flatMap((thread): SetThread[] => {
    const [first] = thread as [SetCommentRow];
    const concerned = concernedBy(first, all);
    if (!mayDoInAny(actor, "view", concerned)) return [];
    return [
      {
        id: first.id,
        spots: first.spots?.filter(({ appId }) => visible.has(appId)) ?? null,
        resolvedBy: first.resolvedBy,
        canReply: mayDoInAny(actor, "comment", concerned),
        canResolve: mayResolve(actor, first, concerned),
        comments: thread.map(shownComment),
      },
    ];
  });
}
