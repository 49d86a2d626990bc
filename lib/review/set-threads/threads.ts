/** A set's threads as one reader may know them. */

import { asc, eq } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import { type Actor, can } from "@/lib/core/permissions/access";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { derivedId } from "@/lib/platform/runtime/ids";
import { type AppSpot, type ShownThread, type ThreadCount, totalOf } from "@/lib/review/plans/review-model";
import { type SetCommentRow, setComments } from "@/lib/review/plans/review-tables";
import { plans } from "@/lib/review/plans/tables";
import {
  countThreads,
  type Home,
  loadComment,
  loadWindow,
  type ThreadRows,
  type WantedThreads,
} from "@/lib/review/plans/thread-window";
import { shownComment } from "@/lib/review/plans/threads";
import { type App, apps } from "@/lib/state/apps/tables";
import type { SetCommentJson } from "./json";

export interface SetThread extends ShownThread {
  /** Null for a thread on the whole set. */
  spots: AppSpot[] | null;
  canReply: boolean;
  canResolve: boolean;
}

/** Of all the threads that are about the same resources. */
export interface SetThreadCount extends ThreadCount, Pick<SetThread, "spots"> {
  /** It names the place in a request for more threads. */
  id: string;
}

export interface SetThreads {
  /** Those that the page shows, oldest first. */
  threads: SetThread[];
  threadCounts: SetThreadCount[];
}

export interface SetApp {
  app: App;
  /** It has a plan in the set now. One that has left keeps its threads. */
  member: boolean;
}

const readApps = prepareRead(["setId"], ({ setId }) =>
  query
    .select({ app: apps, member: plans.member })
    .from(plans)
    .innerJoin(apps, eq(apps.id, plans.appId))
    .where(eq(plans.changeSetId, setId))
    .orderBy(asc(plans.member)),
);

/** Hidden ones included. */
export async function appsOfSet(db: Queryable, setId: string): Promise<SetApp[]> {
  const rows = await readApps(db, { setId });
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

interface View {
  home: Home;
  /** Leaves out those in hidden apps. */
  spotsIn(spots: AppSpot[] | null): AppSpot[] | null;
}

function viewOf(actor: Actor, setId: string, all: readonly SetApp[]): View {
  const visible = new Set(all.flatMap(({ app }) => (can(actor, "view", app) ? app.id : [])));
  return {
    home: { setId, appIds: can(actor, "view") ? null : [...visible] },
    spotsIn: (spots) => spots?.filter(({ appId }) => visible.has(appId)) ?? null,
  };
}

function listed({ spotsIn }: View, rows: SetCommentRow[]): SetCommentJson[] {
  const [{ spots, resolvedBy }] = rows as [SetCommentRow];
  const on = spotsIn(spots);
  return rows.map((row) => ({ ...shownComment(row), on, resolved: resolvedBy !== null }));
}

/** Thread by thread, oldest first. The caller has authorised the set, as for all of these. */
export async function commentsOfSet(db: Queryable, actor: Actor, setId: string): Promise<SetCommentJson[]> {
  const rows = await db
    .select()
    .from(setComments)
    .where(eq(setComments.changeSetId, setId))
    .orderBy(asc(setComments.seq));
  const all = await appsOfSet(db, setId);
  const view = viewOf(actor, setId, all);
  return [...groupBy(rows, ({ threadId }) => threadId).values()]
    .filter(([first]) => first && mayDoInAny(actor, "view", concernedBy(first, all)))
    .flatMap((thread) => listed(view, thread));
}

export async function commentOfSet(
  db: Queryable,
  actor: Actor,
  setId: string,
  id: string,
): Promise<SetCommentJson | undefined> {
  const view = viewOf(actor, setId, await appsOfSet(db, setId));
  const rows = await loadComment(db, view.home, id);
  return rows && listed(view, rows).at(-1);
}

export async function threadsOfSet(
  db: Queryable,
  actor: Actor,
  setId: string,
  wanted: WantedThreads,
): Promise<SetThreads> {
  const all = await appsOfSet(db, setId);
  const { home, spotsIn } = viewOf(actor, setId, all);
  const at = wanted.more?.at;
  const [counts, early] = await Promise.all([countThreads(db, home), at ? undefined : loadWindow(db, home, wanted)]);
  const placed = counts.map((count) => ({
    ...count,
    spots: spotsIn(JSON.parse(count.subject ?? "null") as AppSpot[] | null),
  }));
  // By what this reader sees of the place, so that its id tells nothing of hidden apps.
  const byId = groupBy(placed, ({ spots }) => derivedId(JSON.stringify(spots)));
  const subjects = at?.flatMap((id) => byId.get(id) ?? []).flatMap(({ subject }) => subject ?? []);
  const threadFrom = (rows: ThreadRows): SetThread => {
    const [first] = rows;
    const concerned = concernedBy(first, all);
    return {
      id: first.id,
      spots: spotsIn(first.spots),
      resolvedBy: first.resolvedBy,
      total: first.total,
      canReply: mayDoInAny(actor, "comment", concerned),
      canResolve: mayResolve(actor, first, concerned),
      comments: rows.map((row) => ({ ...shownComment(row), position: row.position })),
    };
  };
  return {
    threads: (early ?? (await loadWindow(db, home, wanted, subjects))).map(threadFrom),
    threadCounts: Array.from(byId, ([id, some]) => ({ id, spots: some[0]?.spots ?? null, ...totalOf(some) })),
  };
}
