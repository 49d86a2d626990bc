import type { NotificationRow } from "@/lib/access/inbox/tables";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import { staleByInWords } from "@/lib/review/plans/stale-words";
import { staleByOf } from "@/lib/review/plans/stale-write";
import { selectSubjects } from "@/lib/review/plans/store";
import { plans } from "@/lib/review/plans/tables";
import type { NotificationJson } from "./json";

type Told = Partial<Pick<NotificationJson, "path" | "excerpt">>;

/** Leads to the write, while the one plan that a notification tells of is still stale. A set's page links to each. */
export async function staleCauses(
  { runtime, actor }: Context,
  rows: NotificationRow[],
): Promise<(row: NotificationRow, visibleIds: string[]) => Told> {
  const ids = rows.flatMap(({ kind, planIds }) => (kind === "stale" ? planIds : []));
  const subjects = ids.length > 0 ? await selectSubjects(runtime.db, among(plans.id, ids)) : [];
  const byId = new Map(subjects.map((subject) => [subject.plan.id, subject]));
  return ({ kind, createdAt }, [planId = "", ...others]) => {
    const subject = kind === "stale" && others.length === 0 ? byId.get(planId) : undefined;
    const cause = subject && subject.revision.createdAt <= createdAt && staleByOf(actor, subject);
    return cause ? { path: cause.path, excerpt: `${staleByInWords(cause)}. Plan again.` } : {};
  };
}
