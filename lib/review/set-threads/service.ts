/** Threads on a change set, and on a change that several of its apps make. */

import { and, asc, eq, sql } from "drizzle-orm";
import { type Audited, audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import { can } from "@/lib/core/permissions/access";
import { NO_TEXT } from "@/lib/core/secrets/typed";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { type Page, type PageQuery, slicePage } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { getChangeSet } from "@/lib/review/change-sets/service";
import { aboutSet } from "@/lib/review/change-sets/titles";
import { lockSet } from "@/lib/review/membership/enter";
import type { ChangeSetRow } from "@/lib/review/membership/tables";
import { commentIdFor, rewriteComment } from "@/lib/review/plans/comments";
import { type SetCommentRow, setComments } from "@/lib/review/plans/review-tables";
import { plans } from "@/lib/review/plans/tables";
import { requireRightToRedact } from "@/lib/review/plans/timeline";
import { storeTypedForAll } from "@/lib/state/masking/typed-text";
import type { NewSetComment, SetCommentJson } from "./json";
import { announceComment, topicsOf } from "./notices";
import { appsOfSet, commentOfSet, commentsOfSet, concernedBy, mayDoInAny, mayResolve, type SetApp } from "./threads";

/** An act on a set's threads, once the actor is known to see the set. */
interface Scene {
  context: Context;
  setId: string;
  set: ChangeSetRow;
  action: string;
  apps: SetApp[];
}

function noSuchComment(): ServiceError {
  return new ServiceError("not-found", "This change set has no such comment. GET its /comments to list them.");
}

/** Thread by thread, oldest first. */
export async function listSetComments(context: Context, id: string, query: PageQuery): Promise<Page<SetCommentJson>> {
  await getChangeSet(context, id);
  return slicePage(await commentsOfSet(context.runtime.db, context.actor, id), query);
}

/** Gives the comment as it is afterwards. */
async function actOn(
  context: Context,
  { setId, commentId }: { setId: string; commentId: string },
  act: { action: string; attempt: string; permission: "comment" | "view" },
  work: (scene: Scene) => Promise<Audited<void>>,
): Promise<SetCommentJson> {
  const { set } = await getChangeSet(context, setId);
  await perform(context, { ...aboutSet(set), ...act, app: "any" }, async () =>
    work({ context, setId, set, action: act.action, apps: await appsOfSet(context.runtime.db, setId) }),
  );
  const comment = await commentOfSet(context.runtime.db, context.actor, setId, commentId);
  if (!comment) throw noSuchComment();
  return comment;
}

/** Locks the set. A comment that concerns only hidden apps is answered as one that does not exist. */
async function lockComment(
  tx: Transaction,
  { context, setId, apps }: Scene,
  id: string,
): Promise<{ comment: SetCommentRow; first: SetCommentRow; concerned: SetApp[] }> {
  await lockSet(tx, setId);
  const find = async (wanted: string): Promise<SetCommentRow | undefined> =>
    (
      await tx
        .select()
        .from(setComments)
        .where(and(eq(setComments.changeSetId, setId), eq(setComments.id, wanted)))
    )[0];
  const comment = await find(id);
  const first = comment && (await find(comment.threadId));
  const concerned = first ? concernedBy(first, apps) : [];
  if (!comment || !first || !mayDoInAny(context.actor, "view", concerned)) throw noSuchComment();
  return { comment, first, concerned };
}

function requireRightToComment({ context }: Scene, concerned: SetApp[]): void {
  if (!mayDoInAny(context.actor, "comment", concerned))
    throw new ServiceError("forbidden", "This needs the reviewer role for one of these apps. Ask an admin for it.");
}

/** A thread bears on its plans' standing, so it holds their rows, and each app's log tells of it. */
async function conclude(
  tx: Transaction,
  { context, setId, action }: Scene,
  concerned: SetApp[],
  done: { verb: string; comment: string },
): Promise<Audited<void>> {
  const appIds = concerned.map(({ app }) => app.id);
  const theirs = and(eq(plans.changeSetId, setId), plans.member, among(plans.appId, appIds));
  await tx.select({ id: plans.id }).from(plans).where(theirs).orderBy(asc(plans.id)).for("update");
  await tx.update(plans).set({ updatedAt: sql`clock_timestamp()` }).where(theirs);
  const event = { ...aboutSet({ id: setId }), action, details: { comment: done.comment } };
  const ofApps = concerned.map(({ app }) => ({ ...event, app, phrase: `${done.verb} {subject} for {app}` }));
  return audited(tx, context, ofApps.length > 0 ? ofApps : { ...event, phrase: `${done.verb} {subject}` });
}

/** Whose secrets a text is masked for. */
function appIdsOf({ apps }: Scene): string[] {
  if (apps.length === 0)
    throw new ServiceError("conflict", "This change set has no plan to discuss. Comment on the pull request instead.");
  return apps.map(({ app }) => app.id);
}

/** A new thread concerns only apps on which its author may comment. */
function appsOfNewThread({ context: { actor }, apps }: Scene, on: NewSetComment["on"]): string[] | null {
  if (!on && can(actor, "comment")) return null;
  const visible = new Map(apps.flatMap(({ app }) => (can(actor, "view", app) ? [[app.id, app] as const] : [])));
  const stray = on?.find(({ appId }) => !visible.has(appId));
  if (stray) throw new ServiceError("invalid", `on: app ${stray.appId} has no plan in this change set.`);
  const named = new Set(on ? on.map(({ appId }) => appId) : visible.keys());
  return [...named].filter((id) => can(actor, "comment", visible.get(id)));
}

export function addSetComment(context: Context, setId: string, input: NewSetComment): Promise<SetCommentJson> {
  const { runtime, actor } = context;
  const { replyTo, on } = input;
  const id = commentIdFor(context, setId, input);
  const act = { action: "plan.comment", attempt: "comment on {subject}", permission: "comment" } as const;
  return actOn(context, { setId, commentId: id }, act, (scene) => {
    const appIds = replyTo ? null : appsOfNewThread(scene, on);
    const typed = {
      body: input.body,
      spots: replyTo ? null : (on?.filter(({ appId }) => appIds?.includes(appId)) ?? null),
    };
    return storeTypedForAll(runtime, appIdsOf(scene), typed, async (tx, { body, spots }) => {
      await lockSet(tx, setId);
      const thread = replyTo ? await lockComment(tx, scene, replyTo) : undefined;
      const concerned = thread?.concerned ?? concernedBy({ appIds }, scene.apps);
      requireRightToComment(scene, concerned);
      const author = { authorId: actor.id, authorName: actor.displayName, authorEmail: actor.name };
      const threadId = thread?.first.id ?? id;
      const added = await tx
        .insert(setComments)
        .values({ id, changeSetId: setId, threadId, appIds, spots, body, ...author })
        .onConflictDoNothing()
        .returning({ id: setComments.id });
      if (added.length === 0) return nothingDone();
      await announceComment(tx, context, scene.set, concerned, { id, threadId, body });
      return conclude(tx, scene, concerned, { verb: thread ? "replied to a comment on" : "commented on", comment: id });
    });
  });
}

export function editSetComment(
  context: Context,
  setId: string,
  commentId: string,
  { body: text, expected }: { body: string; expected?: object },
): Promise<SetCommentJson> {
  const act = { action: "plan.comment-edit", attempt: "edit a comment on {subject}", permission: "comment" } as const;
  return actOn(context, { setId, commentId }, act, (scene) =>
    storeTypedForAll(context.runtime, appIdsOf(scene), text, async (tx, body) => {
      const { comment, concerned } = await lockComment(tx, scene, commentId);
      requireRightToComment(scene, concerned);
      const on = { topics: await topicsOf(tx, setId, concerned), changeSetId: setId };
      if (!(await rewriteComment(tx, context, comment, { body, expected }, on))) return nothingDone();
      return conclude(tx, scene, concerned, { verb: "edited a comment on", comment: commentId });
    }),
  );
}

/** Resolves or reopens the thread that holds this comment. */
export function resolveSetThread(
  context: Context,
  setId: string,
  commentId: string,
  resolved: boolean,
): Promise<SetCommentJson> {
  const { runtime, actor } = context;
  const [verb, done] = resolved ? ["resolve", "resolved"] : ["reopen", "reopened"];
  const act = {
    action: `plan.thread-${verb}`,
    attempt: `${verb} a thread on {subject}`,
    permission: "comment",
  } as const;
  return actOn(context, { setId, commentId }, act, (scene) =>
    runtime.db.transaction(async (tx) => {
      const { first, concerned } = await lockComment(tx, scene, commentId);
      if (!mayResolve(actor, first, concerned)) {
        const message = `Only whoever began this thread, or a reviewer of all that it concerns, can ${verb} it.`;
        throw new ServiceError("forbidden", message);
      }
      if ((first.resolvedBy !== null) === resolved) return nothingDone();
      const resolvedBy = resolved ? actor.displayName : null;
      await tx.update(setComments).set({ resolvedBy }).where(eq(setComments.id, first.id));
      return conclude(tx, scene, concerned, { verb: `${done} a thread on`, comment: first.id });
    }),
  );
}

/** Someone who has since lost the right to comment can still take back their own words. */
export function redactSetComment(context: Context, setId: string, commentId: string): Promise<SetCommentJson> {
  const { runtime, actor } = context;
  const act = { action: "plan.comment-redact", attempt: "redact a comment on {subject}", permission: "view" } as const;
  return actOn(context, { setId, commentId }, act, (scene) =>
    runtime.db.transaction(async (tx) => {
      const { comment, concerned } = await lockComment(tx, scene, commentId);
      requireRightToRedact(actor, comment.authorId === actor.id);
      if (comment.redaction) return nothingDone();
      const redaction = { by: actor.displayName, at: new Date().toISOString() };
      await tx.update(setComments).set({ body: NO_TEXT, earlier: [], redaction }).where(eq(setComments.id, commentId));
      return conclude(tx, scene, concerned, { verb: "redacted a comment on", comment: commentId });
    }),
  );
}
