/** Puts notifications into words, from what their reader may see now. */
import { and, eq, sql } from "drizzle-orm";
import { type DriftNews, groupOf } from "@/lib/access/inbox/kinds";
import type { NotificationRow } from "@/lib/access/inbox/tables";
import { diffLink } from "@/lib/core/diff-view/query";
import { compareText } from "@/lib/core/terraform/address";
import { appLabel } from "@/lib/core/terraform/workspace";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import { driftPath } from "@/lib/review/drift/links";
import { applies } from "@/lib/review/gate/tables";
import { changeSetPath } from "@/lib/review/membership/links";
import { planPath } from "@/lib/review/plans/links";
import { VERDICT_VERBS } from "@/lib/review/plans/notices";
import { type CommentRow, comments, reviews } from "@/lib/review/plans/review-tables";
import { planRevisions, plans } from "@/lib/review/plans/tables";
import { appRef } from "@/lib/state/apps/app-ref";
import { visibleApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import type { NotificationJson } from "./json";
import { staleCauses } from "./stale-causes";

const EXCERPT_LENGTH = 240;
const TOLD_WITHIN_MS = 60_000;

const DRIFT_WORDS: Record<DriftNews, string> = {
  appeared: "Something changed outside Terraform in",
  changed: "The drift changed in",
  returned: "An acceptance of drift ended in",
  accepted: "All drift was accepted in",
  cleared: "The drift cleared in",
  overdue: "The drift check became overdue for",
};

/** All in the past tense: someone else may since have approved, or the reader have left the group. */
function wordsOf({ kind, verdict, asked, news }: NotificationRow): string {
  const judged = verdict && VERDICT_VERBS[verdict];
  switch (kind) {
    case "request":
      return `asked ${groupOf(asked) ? `your group ${groupOf(asked)}` : "you"} to review`;
    case "needed":
      return "A rule asked you to review";
    case "owned":
      return "As an owner, you were invited to review";
    case "mention":
      return judged ? `mentioned you as they ${judged}` : "mentioned you on";
    case "reply":
      return "replied in your thread on";
    case "verdict":
      return judged ?? "reviewed";
    case "apply-failed":
      return "The apply failed for";
    case "drift":
      return DRIFT_WORDS[news ?? "changed"];
    case "stale":
      return "A write to the state ended the approval of";
  }
}

function excerptOf(body: string | undefined): string | null {
  const characters = [...(body ?? "").replace(/\s+/g, " ").trim()];
  return characters.slice(0, EXCERPT_LENGTH).join("") + (characters.length > EXCERPT_LENGTH ? "…" : "") || null;
}

type Placed = Pick<CommentRow, "anchor">;

/** A thread on a change is read in the diff. */
function placeOn(page: string, { commentId, reviewIds, kind }: NotificationRow, thread?: Placed): string {
  const anchor = thread?.anchor;
  if (thread) return `${anchor ? diffLink(page, anchor.address, anchor.path) : page}#comment-${commentId}`;
  if (kind === "apply-failed") return `${page}#apply`;
  return commentId || reviewIds.length > 0 ? `${page}#conversation` : page;
}

/** Gives the first error of the apply that a notification told of, which need not be its plans' latest. */
async function firstErrors(
  { runtime }: Context,
  rows: NotificationRow[],
): Promise<(planIds: string[], toldAt: Date) => string | undefined> {
  const planIds = rows.flatMap((row) => (row.kind === "apply-failed" ? row.planIds : []));
  if (planIds.length === 0) return () => undefined;
  const failed = await runtime.db
    .select({
      planId: applies.planId,
      startedAt: applies.startedAt,
      endedAt: applies.endedAt,
      firstError: applies.firstError,
    })
    .from(applies)
    .where(and(among(applies.planId, planIds), among(applies.state, ["failed", "lost"])))
    .orderBy(applies.startedAt);
  return (own, toldAt) => {
    // A failure around the gate has no apply, and an earlier one's error is not its cause.
    const told = failed.filter(
      ({ startedAt, endedAt }) => startedAt <= toldAt && Number(endedAt) > toldAt.getTime() - TOLD_WITHIN_MS,
    );
    return own.flatMap((id) => told.findLast(({ planId }) => planId === id)?.firstError ?? [])[0];
  };
}

/** Those of whose plans the actor may see none are left out. It makes six queries at most. */
export async function describe(context: Context, rows: NotificationRow[]): Promise<NotificationJson[]> {
  if (rows.length === 0) return [];
  const { db } = context.runtime;
  const visible = await db
    .select({ id: plans.id, title: plans.title, plannedAt: planRevisions.createdAt, app: appRef })
    .from(plans)
    .innerJoin(apps, eq(apps.id, plans.appId))
    .innerJoin(planRevisions, and(eq(planRevisions.planId, plans.id), eq(planRevisions.revision, plans.revision)))
    .where(and(among(plans.id, [...new Set(rows.flatMap(({ planIds }) => planIds))]), visibleApps(context)));
  const written = await db
    .select({ id: comments.id, threadId: comments.threadId, body: comments.body, redaction: comments.redaction })
    .from(comments)
    .where(
      among(
        comments.id,
        rows.flatMap(({ commentId }) => commentId ?? []),
      ),
    );
  const threads = await db
    .select({ id: comments.id, anchor: comments.anchor })
    .from(comments)
    .where(
      among(
        comments.id,
        written.map(({ threadId }) => threadId),
      ),
    );
  // A set's verdict leaves a copy of its note on each plan, and one that the reader may see is enough.
  const notes = await db
    .selectDistinctOn([reviews.body, reviews.redaction], {
      ids: sql<number[]>`array_agg(${reviews.id}) over (partition by ${reviews.body}, ${reviews.redaction})`,
      body: reviews.body,
      redaction: reviews.redaction,
    })
    .from(reviews)
    .where(
      and(
        sql`${reviews.id} = any(${sql.param(rows.flatMap(({ reviewIds }) => reviewIds))}::integer[])`,
        among(
          reviews.planId,
          visible.map(({ id }) => id),
        ),
      ),
    );
  const firstErrorOf = await firstErrors(context, rows);
  const appIds = rows.flatMap(({ appId }) => appId ?? []);
  const drifting =
    appIds.length > 0
      ? await db
          .select(appRef)
          .from(apps)
          .where(and(among(apps.id, appIds), visibleApps(context)))
      : [];
  const staleCauseOf = await staleCauses(context, rows);
  const planById = new Map(visible.map((plan) => [plan.id, plan]));
  const noteById = new Map(notes.flatMap((note) => note.ids.map((id) => [id, note] as const)));
  return rows.flatMap((row): NotificationJson | [] => {
    const { id, kind, actor, verdict, changeSetId, commentId } = row;
    const head = {
      id,
      kind,
      at: row.createdAt.toISOString(),
      read: row.readAt !== null,
      actor,
      text: wordsOf(row),
      verdict,
    };
    const app = drifting.find((one) => one.id === row.appId);
    if (app)
      return { ...head, title: appLabel(app), apps: [app], path: driftPath(app.id), excerpt: null, redacted: false };
    const own = row.planIds.flatMap((planId) => planById.get(planId) ?? []);
    const [latest] = own.toSorted((a, b) => b.plannedAt.getTime() - a.plannedAt.getTime());
    if (!latest) return [];
    const comment = written.find((one) => one.id === commentId);
    const [said = comment] = row.reviewIds.flatMap((reviewId) => noteById.get(reviewId) ?? []);
    const onSet = changeSetId && (kind !== "apply-failed" || own.length > 1);
    const page = onSet ? changeSetPath(changeSetId) : planPath(latest.id);
    const named = [...new Map(own.map(({ app }) => [app.id, app])).values()];
    return {
      ...head,
      title: latest.title,
      apps: named.sort((a, b) => compareText(appLabel(a), appLabel(b))),
      path: placeOn(
        page,
        row,
        threads.find((thread) => thread.id === comment?.threadId),
      ),
      excerpt:
        kind === "apply-failed"
          ? (firstErrorOf(
              own.map((plan) => plan.id),
              row.createdAt,
            ) ?? null)
          : excerptOf(said?.body),
      redacted: Boolean(said?.redaction),
      ...staleCauseOf(
        row,
        own.map((plan) => plan.id),
      ),
    };
  });
}
