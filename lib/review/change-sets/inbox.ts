/** The list of plans in which a change set is one item. */

import { and, desc, eq, sql } from "drizzle-orm";
import { authorizeList } from "@/lib/access/acts/authorize";
import { groupBy } from "@/lib/core/lists/group-by";
import { query, read } from "@/lib/platform/db/reads";
import { type Page, toPage } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import {
  conditionOf,
  GROWTH_PER_READ,
  type PlanFilter,
  type Position,
  passes,
  positionIn,
  rowsPerRead,
} from "@/lib/review/plans/list";
import { withStandings } from "@/lib/review/plans/standing";
import { type PlanDetail, selectSubjects } from "@/lib/review/plans/store";
import { planRevisions, plans } from "@/lib/review/plans/tables";
import { apps } from "@/lib/state/apps/tables";
import { type SeenSet, seenBy } from "./service";
import { loadChangeSets } from "./store";

/** The plans that pass the filter, of one set or of none. */
interface Group {
  id: string;
  activeAt: Date;
  plans: PlanDetail[];
}

export interface InboxItem extends Group {
  /** Absent where the reader sees no more than one plan in it, which then speaks for itself. */
  set?: SeenSet;
}

const groupId = sql<string>`coalesce(${plans.changeSetId}, ${plans.id})`;
const activeAt = sql`max(${plans.updatedAt})`.mapWith(plans.updatedAt);

function positionOf(group: Omit<Group, "plans">): Position {
  return [group.activeAt.toISOString(), group.id];
}

async function listGroups(context: Context, filter: PlanFilter): Promise<Page<Group>> {
  await authorizeList(context, "the plans");
  const { runtime, actor } = context;
  const { db } = runtime;
  const { limit = 100 } = filter;
  const condition = await conditionOf(context, filter);
  let perRead = rowsPerRead(filter);
  const found: Group[] = [];
  let after = positionIn(filter);
  do {
    const newest = query
      .select({ id: groupId, activeAt })
      .from(plans)
      .innerJoin(apps, eq(apps.id, plans.appId))
      .innerJoin(planRevisions, and(eq(planRevisions.planId, plans.id), eq(planRevisions.revision, plans.revision)))
      .where(condition)
      .groupBy(groupId)
      .having(after && sql`(${activeAt}, ${groupId}) < (${after[0]}::timestamptz, ${after[1]})`)
      .orderBy(desc(activeAt), desc(groupId))
      .limit(perRead);
    const inGroups = sql`${groupId} in (select id from ${newest} as newest (id))`;
    const [groups, subjects] = await Promise.all([read(db, newest), selectSubjects(db, and(condition, inGroups))]);
    const details = await withStandings(db, runtime, subjects);
    const byGroup = groupBy(
      details.filter((detail) => passes(filter, actor, detail)).reverse(),
      ({ plan }) => plan.changeSetId ?? plan.id,
    );
    found.push(
      ...groups.flatMap((group) => (byGroup.has(group.id) ? { ...group, plans: byGroup.get(group.id) ?? [] } : [])),
    );
    const last = groups[perRead - 1];
    after = last && positionOf(last);
    perRead *= GROWTH_PER_READ;
  } while (after && found.length <= limit);
  return toPage(found, limit, positionOf);
}

/** The most recently active first. A set is listed if any of its plans passes the filter. */
export async function listInbox(context: Context, filter: PlanFilter): Promise<Page<InboxItem>> {
  const { runtime } = context;
  const { items, next } = await listGroups(context, filter);
  const ids = items.flatMap(({ plans: [first] }) => first?.plan.changeSetId ?? []);
  const seen = (await loadChangeSets(runtime.db, runtime, ids)).map((set) => seenBy(context, set));
  const sets = new Map(seen.filter(({ members }) => members.length > 1).map((set) => [set.set.id, set]));
  return { items: items.map((item) => ({ ...item, set: sets.get(item.id) })), next };
}

const MOST_COUNTED = 99;

/** "99+" for more than it counts, since each plan's standing must be worked out. Undefined for none. */
export async function countAwaiting(context: Context): Promise<number | string | undefined> {
  const { items, next } = await listGroups(context, { view: "waiting", limit: MOST_COUNTED });
  return next ? `${MOST_COUNTED}+` : items.length || undefined;
}
