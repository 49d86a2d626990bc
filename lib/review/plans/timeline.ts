import { asc, eq } from "drizzle-orm";
import { type Actor, can } from "@/lib/core/permissions/access";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { TimelineEntry } from "./review-model";
import { reviews } from "./review-tables";
import { isAuthor } from "./subject";
import { type PlanRow, planEvents } from "./tables";
import { earlierTitleIn } from "./titles";

/** Whoever wrote a text may redact it, and so may an admin. */
function mayRedact(actor: Actor, isWriter: boolean): boolean {
  // A personal token that only reads must not take back its owner's words.
  if (actor.personalToken && !actor.scopes.includes("comment")) return false;
  return isWriter || can(actor, "admin");
}

export function requireRightToRedact(actor: Actor, isWriter: boolean): void {
  if (!mayRedact(actor, isWriter))
    throw new ServiceError("forbidden", "Only its author or an admin can redact this. Ask one of them.");
}

const readEvents = prepareRead(["planId"], ({ planId }) =>
  query.select().from(planEvents).where(eq(planEvents.planId, planId)).orderBy(asc(planEvents.id)),
);

const readVerdicts = prepareRead(["planId"], ({ planId }) => {
  const { id, verdict, revision, createdAt, name, body, userId, redaction } = reviews;
  return query
    .select({ id, verdict, revision, createdAt, name, body, userId, redaction })
    .from(reviews)
    .where(eq(reviews.planId, planId))
    .orderBy(asc(id));
});

/** Revisions, verdicts and the apply, oldest first. The caller has authorised the plan. */
export async function timelineOf({ runtime: { db }, actor: reader }: Context, plan: PlanRow): Promise<TimelineEntry[]> {
  const wrotePlan = isAuthor(plan, { id: reader.id, email: reader.name });
  const [events, verdicts] = await Promise.all([
    readEvents(db, { planId: plan.id }),
    readVerdicts(db, { planId: plan.id }),
  ]);
  const entries: TimelineEntry[] = [
    ...events.map(({ id, kind, revision, at, actor, text, href, redaction }) => ({
      id: `event-${id}`,
      kind,
      revision,
      at: at.toISOString(),
      actor,
      text,
      href: href ?? undefined,
      canRedact: earlierTitleIn(text) !== undefined && mayRedact(reader, wrotePlan),
      redacted: redaction,
    })),
    ...verdicts.map(({ id, verdict, revision, createdAt, name, body, userId, redaction }) => ({
      id: `verdict-${id}`,
      kind: verdict,
      revision,
      at: createdAt.toISOString(),
      actor: name,
      text: `${verdict === "approve" ? "approved" : "requested changes to"} revision ${revision}.`,
      body: body || undefined,
      canRedact: body !== "" && mayRedact(reader, userId === reader.id),
      redacted: redaction,
    })),
  ];
  return entries.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
