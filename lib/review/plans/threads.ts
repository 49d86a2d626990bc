import { asc, eq } from "drizzle-orm";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { place } from "./anchors";
import type { Placement, ShownComment, Thread } from "./review-model";
import { type AnyCommentRow, comments } from "./review-tables";
import { loadPlanDiff, type PlanDetail } from "./store";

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

/** Oldest first, each placed in the given revision. The caller has authorised the plan. */
export async function threadsOf(runtime: Runtime, detail: PlanDetail, revision: number): Promise<Thread[]> {
  const rows = await runtime.db
    .select()
    .from(comments)
    .where(eq(comments.planId, detail.plan.id))
    .orderBy(asc(comments.seq));
  const diff = rows.some(({ anchor }) => anchor) ? await loadPlanDiff(runtime, detail, revision) : undefined;
  const threads = new Map<string, Thread>();
  for (const row of rows) {
    const { id, anchor, resolvedBy } = row;
    if (id === row.threadId) {
      const placement: Placement = anchor && diff ? place(diff, anchor) : { outdated: false };
      // It may be about something unchanged, or a row that only a comparison has.
      if (placement.key && row.revision === revision) placement.outdated = false;
      threads.set(id, { id, anchor, resolvedBy, ...placement, comments: [] });
    }
    threads.get(row.threadId)?.comments.push({ ...shownComment(row), revision: row.revision });
  }
  return [...threads.values()];
}
