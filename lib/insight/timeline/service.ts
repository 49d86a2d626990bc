/** The writes of every app, in time order. */

import { and, desc, eq, gte, lt, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import { type Action, displacedKey, objectKey } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { MINUTE_MS } from "@/lib/core/time/units";
import { loadWrites, type Write, writeSchema } from "@/lib/insight/estate/writes";
import { appMentions } from "@/lib/insight/search/conditions";
import type { Queryable } from "@/lib/platform/db/database";
import { decodeCursor, type Page, type PageQuery, toPage } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { appRef, appRefSchema } from "@/lib/state/apps/app-ref";
import { visibleApps } from "@/lib/state/apps/service";
import { apps, versions } from "@/lib/state/apps/tables";

const moment = z.iso
  .datetime({ offset: true, error: "must be a time, such as 2026-03-01T02:00:00Z" })
  .transform((text) => new Date(text))
  .refine((date) => date.getTime() >= 0 && date.getUTCFullYear() < 10_000, "must be from 1970 onwards");

export const timelineFilter = z.object({
  from: moment.optional().describe("Inclusive."),
  to: moment.optional().describe("Exclusive."),
  app: z.string().optional().describe("An app's id, or text in its key or shown name."),
});

export type TimelineFilter = z.infer<typeof timelineFilter>;

export const timelineItemSchema = z.object({
  app: appRefSchema,
  version: writeSchema,
  changes: z
    .array(z.object({ address: z.string(), action: z.string(), key: z.string().describe("Finds it in the diff.") }))
    .describe("The first few, removals and replacements first."),
  changeCount: z.number(),
});

export interface TimelineItem extends z.infer<typeof timelineItemSchema> {
  changes: { address: string; action: Action; key: string }[];
}

export const activitySchema = z.object({
  from: z.date(),
  to: z.date(),
  bars: z
    .array(
      z.object({
        writes: z.number(),
        destructive: z
          .number()
          .describe("Writes after which an object is no longer in the state. It may still exist, as after `state rm`."),
      }),
    )
    .describe("Equal parts of the period."),
});

export type Activity = z.infer<typeof activitySchema>;

const CHANGES_SHOWN = 3;
const BARS = 60;
const DEFAULT_SPAN_MS = 30 * 24 * 60 * MINUTE_MS;

function conditionOf(context: Context, { from, to, app }: TimelineFilter): SQL | undefined {
  if (from && to && from >= to)
    throw new ServiceError("invalid", "The period ends before it begins. Choose a later end.");
  return and(
    visibleApps(context),
    from && gte(versions.storedAt, from),
    to && lt(versions.storedAt, to),
    app ? appMentions(app) : undefined,
  );
}

type ChangeRow = {
  versionId: string;
  address: string;
  deposed: string | null;
  action: Action;
  total: number;
  displaced: boolean;
};

async function leadingChanges(db: Queryable, versionIds: string[]): Promise<Map<string, ChangeRow[]>> {
  const { rows } = await db.execute<ChangeRow>(sql`
    select id as "versionId", change.* from unnest(${sql.param(versionIds)}::text[]) as id, lateral (
      select address, deposed, action, (count(*) over ())::int as total,
        action = 'delete' and count(*) over (partition by address, deposed) > 1 as displaced
      from version_changes where version_id = id
      order by action not in ('delete', 'replace'), address collate "C" limit ${CHANGES_SHOWN}) change`);
  return groupBy(rows, ({ versionId }) => versionId);
}

export async function listTimeline(context: Context, query: TimelineFilter & PageQuery): Promise<Page<TimelineItem>> {
  await authorizeList(context, "the timeline");
  const { db } = context.runtime;
  const { id, storedAt, position } = versions;
  const after = decodeCursor(query.cursor, z.tuple([moment, z.int32(), z.string().regex(/^\w+$/)]));
  const older =
    after &&
    sql`${storedAt} <= ${after[0]} and (${storedAt}, ${position}, ${id}) < (${after[0]}, ${after[1]}, ${after[2]})`;
  const rows = await db
    .select({ app: appRef, id, storedAt, position })
    .from(versions)
    .innerJoin(apps, eq(apps.id, versions.appId))
    .where(and(conditionOf(context, query), older))
    .orderBy(desc(storedAt), desc(position), desc(id))
    .limit(query.limit + 1);
  const { items, next } = toPage(rows, query.limit, (row) => [row.storedAt, row.position, row.id]);
  const ids = items.map((row) => row.id);
  const writes = await loadWrites(db, ids);
  // A deletion is of the state, and says nothing of any one resource.
  const changes = await leadingChanges(
    db,
    ids.filter((id) => writes.get(id)?.status === "indexed" && !writes.get(id)?.afterArchived),
  );
  return {
    items: items.map((row) => ({
      app: row.app,
      version: writes.get(row.id) as Write,
      changes: (changes.get(row.id) ?? []).map((change) => ({
        address: objectKey(change),
        action: change.action,
        key: change.displaced ? displacedKey(change) : objectKey(change),
      })),
      changeCount: changes.get(row.id)?.[0]?.total ?? 0,
    })),
    next,
  };
}

/** An end that is not given is now, and a start the first write, but no more than 30 days before the last. */
async function periodOf(context: Context, filter: TimelineFilter): Promise<{ from: Date; to: Date }> {
  const edge = async (order: SQL): Promise<number | undefined> => {
    const [row] = await context.runtime.db
      .select({ at: versions.storedAt })
      .from(versions)
      .innerJoin(apps, eq(apps.id, versions.appId))
      .where(conditionOf(context, filter))
      .orderBy(order)
      .limit(1);
    return row?.at.getTime();
  };
  const last = (await edge(desc(versions.storedAt))) ?? filter.to?.getTime() ?? Date.now();
  const first = Math.max((await edge(sql`${versions.storedAt}`)) ?? 0, last - DEFAULT_SPAN_MS);
  const from = filter.from ?? new Date(Math.floor(first / MINUTE_MS) * MINUTE_MS);
  const end = Math.max(Date.now(), last, from.getTime());
  return { from, to: filter.to ?? new Date((Math.floor(end / MINUTE_MS) + 1) * MINUTE_MS) };
}

export async function getActivity(context: Context, filter: TimelineFilter): Promise<Activity> {
  await authorizeList(context, "the timeline");
  const { from, to } = await periodOf(context, filter);
  const bars = Array.from({ length: BARS }, () => ({ writes: 0, destructive: 0 }));
  if (from >= to) return { from, to, bars };
  const offset = sql`round(date_part('epoch', ${versions.storedAt}) * 1000) - ${from.getTime()}::float8`;
  const rows = await context.runtime.db
    .select({
      bar: sql<number>`floor((${offset}) * ${BARS} / ${to.getTime() - from.getTime()}::float8)::int`,
      writes: sql<number>`count(*)::int`,
      // Matching the text is many times quicker than parsing each summary.
      destructive: sql<number>`(count(*) filter (where ${versions.status} = 'deleted' or ${versions.summary} not like '%"destroy":0%'))::int`,
    })
    .from(versions)
    .innerJoin(apps, eq(apps.id, versions.appId))
    .where(conditionOf(context, { ...filter, from, to }))
    .groupBy(sql`1`);
  for (const { bar, writes, destructive } of rows) bars[bar] = { writes, destructive };
  return { from, to, bars };
}
