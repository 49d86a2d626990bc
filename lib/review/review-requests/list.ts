import { and, asc, eq } from "drizzle-orm";
import { loadPeople, type Person } from "@/lib/access/auth/people";
import { users } from "@/lib/access/auth/tables";
import { type Asked, groupOf } from "@/lib/access/inbox/kinds";
import { groupBy } from "@/lib/core/lists/group-by";
import { handlesOf } from "@/lib/core/people/mentions";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { query, read } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import type { PlanDetail } from "@/lib/review/plans/store";
import { planEvents } from "@/lib/review/plans/tables";
import { mayApprove } from "@/lib/review/plans/tell-people";
import type { RequestEvent, RequestJson, RequestList } from "./json";
import { type Home, hasApproved, idsOf, openScope, peopleBehind, takesReview } from "./scope";
import { type RequestRow, reviewRequests } from "./tables";

/** Any one of a group answers for it. A verdict that is withdrawn is no answer. */
export function isAnswered({ askedAt }: RequestRow, asked: readonly Person[], { standing }: PlanDetail): boolean {
  return standing.verdicts.some(({ id, at }) => new Date(at) >= askedAt && asked.some((person) => person.id === id));
}

/** Whether asking would tell them anything new. */
export function isWorthAsking(asked: readonly Person[], detail: PlanDetail, earlier?: RequestRow): boolean {
  if (!asked.some((person) => mayApprove(person, detail) && !hasApproved(person, detail))) return false;
  return !earlier || earlier.revision < detail.plan.revision || isAnswered(earlier, asked, detail);
}

export function loadRequests(db: Queryable, details: readonly PlanDetail[], asked?: Asked): Promise<RequestRow[]> {
  return db
    .select()
    .from(reviewRequests)
    .where(and(among(reviewRequests.planId, idsOf(details)), asked && eq(reviewRequests.asked, asked)))
    .orderBy(asc(reviewRequests.askedAt), asc(reviewRequests.asked));
}

/** Disabled accounts have theirs too. */
export async function namesOf(db: Queryable, asked: Asked[]): Promise<Map<Asked, string>> {
  const ids = asked.map((one) => one.replace(/^person:/, ""));
  const found = await db.select({ id: users.id, name: users.name }).from(users).where(among(users.id, ids));
  return new Map(found.map(({ id, name }) => [`person:${id}`, name]));
}

/** Those on plans that can still be reviewed, one for each person or group, oldest first. */
export async function listRequests(context: Context, home: Home): Promise<RequestList> {
  const { db, settings } = context.runtime;
  const open = (await openScope(context, home)).plans.filter(takesReview);
  const byAsked = groupBy(await loadRequests(db, open), ({ asked }) => asked) as Map<Asked, RequestRow[]>;
  if (byAsked.size === 0) return { items: [], next: null };
  const everyone = await loadPeople(db, settings);
  const handles = handlesOf(everyone.map(({ name }) => name));
  const names = await namesOf(db, [...byAsked.keys()]);
  const details = new Map(open.map((detail) => [detail.plan.id, detail]));
  const items = Array.from(byAsked, ([asked, rows]): RequestJson => {
    const [people, group] = [peopleBehind(asked, everyone), groupOf(asked)];
    const detailOf = ({ planId }: RequestRow): PlanDetail => details.get(planId) as PlanDetail;
    const byState = groupBy(rows, (row): RequestJson["state"] => {
      if (isAnswered(row, people, detailOf(row))) return "answered";
      return people.some((person) => mayApprove(person, detailOf(row))) ? "waiting" : "unable";
    });
    const state = (["waiting", "answered"] as const).find((one) => byState.has(one)) ?? "unable";
    const { askedBy, askedAt } = rows.at(-1) as RequestRow;
    const earlier = new Map(rows.map((row) => [row.planId, row]));
    return {
      ...(group ? { group } : { person: asked.replace(/^person:/, ""), handle: handles.get(people[0]?.name ?? "") }),
      name: group ?? names.get(asked) ?? "",
      state,
      planIds: byState.get(state)?.map(({ planId }) => planId) ?? [],
      askedBy,
      askedAt: askedAt.toISOString(),
      canAskAgain: open.some((detail) => isWorthAsking(people, detail, earlier.get(detail.plan.id))),
    };
  });
  return { items, next: null };
}

/** The timelines' lines about requests, with each act once however many plans it was on. */
export async function requestEventsOf(db: Queryable, planIds: string[]): Promise<RequestEvent[]> {
  const rows = await read(
    db,
    query
      .select()
      .from(planEvents)
      .where(and(among(planEvents.planId, planIds), eq(planEvents.kind, "request")))
      .orderBy(asc(planEvents.id)),
  );
  return Array.from(groupBy(rows, ({ actor, text, at }) => JSON.stringify([actor, text, at])).values(), (same) => {
    const { actor, text, at } = same[0] as (typeof rows)[number];
    return { actor, text, at: at.toISOString(), planIds: same.map(({ planId }) => planId) };
  });
}
