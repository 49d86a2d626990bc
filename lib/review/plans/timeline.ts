import { asc, eq } from "drizzle-orm";
import type { Queryable } from "@/lib/platform/db/database";
import type { PlanEventKind } from "./model";
import type { Verdict } from "./review-model";
import { reviews } from "./review-tables";
import { planEvents } from "./tables";

export interface TimelineEntry {
  id: string;
  kind: PlanEventKind | Verdict;
  revision: number;
  at: string;
  actor: string | null;
  /** Follows the actor's name. */
  text: string;
  href?: string;
  /** A verdict's note, in Markdown. */
  body?: string;
}

/** Revisions, verdicts and the apply, oldest first. The caller has authorised the plan. */
export async function timelineOf(db: Queryable, planId: string): Promise<TimelineEntry[]> {
  const events = await db.select().from(planEvents).where(eq(planEvents.planId, planId)).orderBy(asc(planEvents.id));
  const verdicts = await db.select().from(reviews).where(eq(reviews.planId, planId)).orderBy(asc(reviews.id));
  const entries: TimelineEntry[] = [
    ...events.map(({ id, kind, revision, at, actor, text, href }) => ({
      id: `event-${id}`,
      kind,
      revision,
      at: at.toISOString(),
      actor,
      text,
      href: href ?? undefined,
    })),
    ...verdicts.map(({ id, verdict, revision, createdAt, name, body }) => ({
      id: `verdict-${id}`,
      kind: verdict,
      revision,
      at: createdAt.toISOString(),
      actor: name,
      text: `${verdict === "approve" ? "approved" : "requested changes to"} revision ${revision}.`,
      body: body || undefined,
    })),
  ];
  return entries.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
