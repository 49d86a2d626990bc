import { asc, eq } from "drizzle-orm";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Queryable } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type Changes, place } from "./anchors";
import {
  type Anchor,
  type ListedComment,
  type Placement,
  type ShownComment,
  type Thread,
  type ThreadCount,
  totalOf,
} from "./review-model";
import { type AnyCommentRow, type CommentRow, comments } from "./review-tables";
import { loadPlanDiff } from "./store";
import type { Subject } from "./subject";
import { countThreads, loadComment, loadWindow, type ThreadRows, type WantedThreads } from "./thread-window";

export function shownComment(row: AnyCommentRow): Omit<ShownComment, "revision"> {
  const { id, threadId, body, earlier } = row;
  const author = { id: row.authorId, name: row.authorName, email: row.authorEmail };
  return {
    id,
    threadId,
    body,
    earlier,
    author,
    redacted: row.redaction,
    createdAt: row.createdAt.toISOString(),
  };
}

function placed(diff: Changes, { anchor, revision: begunOn }: CommentRow, revision: number): Placement {
  const placement: Placement = anchor ? place(diff, anchor) : { outdated: false };
  // It may be about something unchanged, or a row that only a comparison has.
  return placement.key && begunOn === revision ? { ...placement, outdated: false } : placement;
}

/** The rows of one thread, as the API lists them: with the thread's place in the latest revision. */
function listed(diff: Changes, { plan }: Subject, rows: CommentRow[]): ListedComment[] {
  const [first] = rows as [CommentRow];
  const { anchor, resolvedBy } = first;
  const { key, path, outdated } = placed(diff, first, plan.revision);
  return rows.map((row) => ({
    ...shownComment(row),
    revision: row.revision,
    address: key ?? anchor?.address,
    path: anchor?.label === undefined ? anchor?.path : (path ?? anchor.path),
    resolved: resolvedBy !== null,
    outdated,
  }));
}

async function listedThreads(runtime: Runtime, subject: Subject, threads: CommentRow[][]): Promise<ListedComment[]> {
  const anchored = threads.some(([first]) => first?.anchor);
  const diff = anchored ? await loadPlanDiff(runtime, subject, subject.plan.revision) : { changes: [] };
  return threads.flatMap((rows) => listed(diff, subject, rows));
}

/** Thread by thread, oldest first. The caller has authorised the plan, as for all of these. */
export async function commentsOf(runtime: Runtime, subject: Subject): Promise<ListedComment[]> {
  const rows = await runtime.db
    .select()
    .from(comments)
    .where(eq(comments.planId, subject.plan.id))
    .orderBy(asc(comments.seq));
  return listedThreads(runtime, subject, [...groupBy(rows, ({ threadId }) => threadId).values()]);
}

export async function commentOf(runtime: Runtime, subject: Subject, id: string): Promise<ListedComment | undefined> {
  const rows = await loadComment(runtime.db, { planId: subject.plan.id }, id);
  return rows && (await listedThreads(runtime, subject, [rows])).at(-1);
}

export interface PlanThreads {
  /** Those that the page shows, oldest first. */
  threads: Thread[];
  /** Of all the threads, by the key of the change that they sit at. One without a key is for the rest. */
  threadCounts: (ThreadCount & { key?: string })[];
}

/** A revision, and what the page shows of it, which may be a comparison. */
export interface Placing {
  revision: number;
  whole: Changes;
  shown: Changes;
}

/** In a comparison, a thread sits at its row only if that differs, and is outdated by the whole revision alone. */
function threadFrom({ revision, whole, shown }: Placing, rows: ThreadRows): Thread {
  const [first] = rows;
  const { id, anchor, resolvedBy, total } = first;
  const { key, path } = placed(shown, first, revision);
  const { outdated } = placed(whole, first, revision);
  const comments = rows.map((row) => ({ ...shownComment(row), revision: row.revision, position: row.position }));
  return { id, anchor, resolvedBy, key, path, outdated, total, comments };
}

/** The threads are read while `placing` is worked out. */
export async function threadsOf(
  db: Queryable,
  planId: string,
  placing: Promise<Placing>,
  wanted: WantedThreads,
): Promise<PlanThreads> {
  const at = wanted.more?.at;
  const [counts, early, where] = await Promise.all([
    countThreads(db, { planId }),
    at ? undefined : loadWindow(db, { planId }, wanted),
    placing,
  ]);
  const byKey = groupBy(
    counts,
    ({ subject }) => (subject && place(where.shown, JSON.parse(subject) as Anchor).key) || "",
  );
  const subjects = at?.flatMap((key) => byKey.get(key) ?? []).flatMap(({ subject }) => subject ?? []);
  const window = early ?? (await loadWindow(db, { planId }, wanted, subjects));
  return {
    threads: window.map((rows) => threadFrom(where, rows)),
    threadCounts: Array.from(byKey, ([key, some]) => ({ key: key || undefined, ...totalOf(some) })),
  };
}
