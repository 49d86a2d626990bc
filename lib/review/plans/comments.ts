import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { audited, nothingDone, withResult } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import type { Topic } from "@/lib/access/inbox/tell";
import type { Notice } from "@/lib/access/notifications/events";
import { notify } from "@/lib/access/notifications/queue";
import type { TypedText } from "@/lib/core/secrets/typed";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Transaction } from "@/lib/platform/db/database";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { type Page, type PageQuery, slicePage } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId, randomId } from "@/lib/platform/runtime/ids";
import { storeTyped } from "@/lib/state/masking/typed-text";
import { about } from "./acts";
import { anchorIn } from "./anchors";
import { shownDiff } from "./compare";
import { planPath } from "./links";
import type { ListedComment } from "./review-model";
import { type AnyCommentRow, type CommentRow, comments } from "./review-tables";
import { getSubject } from "./service";
import { noSuchRevision } from "./store";
import type { Subject } from "./subject";
import { touchPlan } from "./tables";
import { tellOfComment } from "./tell-people";
import { commentOf, commentsOf } from "./threads";

const commentBody = z
  .string()
  .max(50_000)
  .refine((text) => text.trim() !== "", "write something first")
  .describe("Markdown.");

export const newComment = z.object({
  body: commentBody,
  address: z
    .string()
    .min(1)
    .max(5000)
    .nullish()
    .describe(
      "A resource, or `outputs` with the output's name first in `path`. Without it, the comment is on the plan.",
    ),
  path: z
    .array(z.union([z.string(), z.int()]))
    .max(400)
    .nullish()
    .describe("The `path` of one of that resource's attribute rows."),
  replyTo: z.string().optional().describe("A comment in the thread to add this to."),
  revision: z.int32().min(1).optional().describe("The revision being read. Default: the latest."),
  since: z.int32().min(1).optional().describe("Set it if `path` is from a comparison with this revision."),
  draftId: z.string().max(100).optional().describe("Sending the same one again does not post the comment twice."),
});

export const commentEdit = z.object({ body: commentBody, ...expectedField({ body: commentBody }) });

export type NewComment = z.infer<typeof newComment>;

function noSuchComment(): ServiceError {
  return new ServiceError("not-found", "This plan has no such comment. GET its /comments to list them.");
}

export async function findComment(tx: Transaction, planId: string, id: string): Promise<CommentRow> {
  const [row] = await tx
    .select()
    .from(comments)
    .where(and(eq(comments.planId, planId), eq(comments.id, id)));
  if (!row) throw noSuchComment();
  return row;
}

export async function listedComment(context: Context, subject: Subject, id: string): Promise<ListedComment> {
  const comment = await commentOf(context.runtime, subject, id);
  if (!comment) throw noSuchComment();
  return comment;
}

/** Thread by thread, oldest first. */
export async function listComments(context: Context, planId: string, query: PageQuery): Promise<Page<ListedComment>> {
  return slicePage(await commentsOf(context.runtime, await getSubject(context, planId)), query);
}

/** The same draft gives the same id. It is keyed, or it would let a guess at a masked or redacted body be checked. */
export function commentIdFor(
  { runtime, actor }: Context,
  home: string,
  input: Pick<NewComment, "body" | "draftId">,
): string {
  return input.draftId ? derivedId(home, actor.id, input.draftId, runtime.hasher.text(input.body)) : randomId();
}

/** What webhooks are told of a comment. Its text is left out: it may quote a value, and could not be redacted there. */
export function commentFacts({ actor }: Context, commentId: string, threadId: string): Notice["data"] {
  return { commentId, threadId, reply: threadId !== commentId, author: actor.name };
}

export async function addComment(context: Context, planId: string, input: NewComment): Promise<ListedComment> {
  const { runtime, actor } = context;
  const detail = await getSubject(context, planId);
  const act = { ...about(detail), action: "plan.comment" };
  return perform(context, { ...act, permission: "comment", attempt: "comment on {subject} for {app}" }, async () => {
    const { address, path, replyTo, since } = input;
    if (path?.length && !address) throw new ServiceError("invalid", "path: give the resource's `address` with it.");
    const { revision = detail.plan.revision } = input;
    if (revision > detail.plan.revision) throw noSuchRevision();
    const spot =
      address && !replyTo
        ? anchorIn(await shownDiff(context, planId, { revision, since }), address, path ?? undefined)
        : null;
    const id = commentIdFor(context, planId, input);
    const typed = { body: input.body, anchor: spot };
    const done = await storeTyped(runtime, detail.app.id, typed, async (tx, { body, anchor }) => {
      await touchPlan(tx, planId);
      const threadId = replyTo ? (await findComment(tx, planId, replyTo)).threadId : id;
      const author = { authorId: actor.id, authorName: actor.displayName, authorEmail: actor.name };
      const added = await tx
        .insert(comments)
        .values({ id, planId, threadId, revision, anchor, body, ...author })
        .onConflictDoNothing()
        .returning({ id: comments.id });
      if (added.length === 0) return nothingDone();
      await tellOfComment(tx, context, [detail], { id, threadId, body });
      const did = replyTo ? "replied to a comment" : "commented";
      await notify(tx, {
        event: "comment",
        app: detail.app,
        text: `${actor.displayName} ${did} on ${detail.plan.title} for ${appLabel(detail.app)}`,
        path: planPath(planId),
        data: {
          planId,
          revision,
          changeSetId: detail.plan.changeSetId ?? undefined,
          ...commentFacts(context, id, threadId),
        },
      });
      const phrase = `${did} on {subject} for {app}`;
      return audited(tx, context, { ...act, phrase, details: { revision, comment: id } });
    });
    return withResult(done, await listedComment(context, detail, id));
  });
}

/** Only by whoever wrote it. What it said before stays readable. Says whether anything changed. */
export async function rewriteComment(
  tx: Transaction,
  context: Context,
  old: AnyCommentRow,
  edit: { body: TypedText; expected?: object },
  on: { topics: readonly Topic[]; changeSetId?: string },
): Promise<boolean> {
  if (old.authorId !== context.actor.id)
    throw new ServiceError("forbidden", "Only the person who wrote a comment can edit it. Reply to it instead.");
  if (old.redaction) throw new ServiceError("conflict", "This comment has been redacted. Write a new one.", "redacted");
  requireUnchanged("This comment", old, edit);
  if (old.body === edit.body) return false;
  const earlier = [...old.earlier, { body: old.body, replacedAt: new Date().toISOString() }];
  await tx.update(comments).set({ body: edit.body, earlier }).where(eq(comments.id, old.id));
  const written = { id: old.id, threadId: old.threadId, body: edit.body, before: earlier.map(({ body }) => body) };
  await tellOfComment(tx, context, on.topics, { ...written, changeSetId: on.changeSetId });
  return true;
}

export async function editComment(
  context: Context,
  planId: string,
  id: string,
  text: string,
  expected?: object,
): Promise<ListedComment> {
  const detail = await getSubject(context, planId);
  const act = { ...about(detail), action: "plan.comment-edit" };
  await perform(context, { ...act, permission: "comment", attempt: "edit a comment on {subject} for {app}" }, () =>
    storeTyped(context.runtime, detail.app.id, text, async (tx, body) => {
      await touchPlan(tx, planId);
      const old = await findComment(tx, planId, id);
      if (!(await rewriteComment(tx, context, old, { body, expected }, { topics: [detail] }))) return nothingDone();
      const phrase = "edited a comment on {subject} for {app}";
      return audited(tx, context, { ...act, phrase, details: { comment: id } });
    }),
  );
  return listedComment(context, detail, id);
}

/** Resolves or reopens the thread that holds this comment. */
export async function resolveThread(
  context: Context,
  planId: string,
  id: string,
  resolved: boolean,
): Promise<ListedComment> {
  const detail = await getSubject(context, planId);
  const [verb, done] = resolved ? ["resolve", "resolved"] : ["reopen", "reopened"];
  const act = { ...about(detail), action: `plan.thread-${verb}` };
  await perform(context, { ...act, permission: "comment", attempt: `${verb} a thread on {subject} for {app}` }, () =>
    context.runtime.db.transaction(async (tx) => {
      await touchPlan(tx, planId);
      const first = await findComment(tx, planId, (await findComment(tx, planId, id)).threadId);
      if ((first.resolvedBy !== null) === resolved) return nothingDone();
      const resolvedBy = resolved ? context.actor.displayName : null;
      await tx.update(comments).set({ resolvedBy }).where(eq(comments.id, first.id));
      const phrase = `${done} a thread on {subject} for {app}`;
      return audited(tx, context, { ...act, phrase, details: { comment: first.id } });
    }),
  );
  return listedComment(context, detail, id);
}
