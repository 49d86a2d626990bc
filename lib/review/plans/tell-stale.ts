/** Tells a plan's authors when a write ends its approval. A plan that nobody had approved goes stale quietly. */
import { and, isNull, sql } from "drizzle-orm";
import { loadPeople } from "@/lib/access/auth/people";
import { among } from "@/lib/platform/db/columns";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Written } from "@/lib/state/apps/hooks";
import { selectSubjects } from "./store";
import { plans } from "./tables";
import { tellInRun, wrote } from "./tell-people";

const hadApproval = sql`exists (select from reviews where plan_id = plans.id and revision >= plan_revisions.same_since
  and verdict = 'approve' and not withdrawn and spent_on is null)`;

const wasTold = sql`exists (select from notifications
  where kind = 'stale' and created_at >= plan_revisions.created_at and plans.id = any(plan_ids))`;

/** It is safe to repeat. Call it once the writes are attributed, since one of them may be the plan's own apply. */
export async function tellOfStalePlans({ db, settings }: Runtime, batch: Written[]): Promise<void> {
  const written = new Set(batch.flatMap((one) => one.written.map(({ id }) => id)));
  const appIds = batch.map(({ app }) => app.id);
  const overtaken = sql`plan_revisions.base <> 'mismatch' and plan_revisions.base_version_id is distinct from apps.head_id`;
  const unfinished = and(isNull(plans.closedAt), isNull(plans.applyState));
  const found = await selectSubjects(
    db,
    and(among(plans.appId, appIds), unfinished, overtaken, hadApproval, sql`not ${wasTold}`),
  );
  const news = found.filter(({ staleWrite }) => staleWrite && written.has(staleWrite.id));
  if (news.length === 0) return;
  await db.transaction(async (tx) => {
    const everyone = await loadPeople(tx, settings);
    for (const subject of news) {
      // Whoever made the pipeline's token counts as an author only so that they cannot approve.
      const authors = everyone.filter(
        (person) => wrote(person, subject) && !subject.presumedAuthors.includes(person.id),
      );
      await tellInRun(tx, settings, "stale", subject, authors);
    }
  });
}
