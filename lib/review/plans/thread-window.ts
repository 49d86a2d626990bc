/** As much of a discussion as a page shows. It is of a fixed size, apart from what the reader has asked to see. */
import { count, eq, type Placeholder, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Queryable } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { ThreadCount } from "./review-model";
import { anyCommentColumns, type CommentRow, comments, type SetCommentRow } from "./review-tables";

const AT_FIRST = { threads: 30, bytes: 30_000 };
const ON_REQUEST = { threads: 100, bytes: 200_000 };
const NONE = { threads: 0, bytes: 0 };
/** A comment's author, ids and times. */
const BYTES_BESIDE_TEXT = 400;
/** Of a thread that is new to the page, beside its first comment. */
const LAST_REPLIES = 8;
const NEW_REPLIES = 50;
/** The threads of this many of the newest comments come first, however old they are. */
const NEWEST_COMMENTS = 10;

const id = z.string().regex(/^[\w-]{1,100}$/);

const wantedThreads = z.object({
  /** Those on the page, which stay there: each with its length when last seen, and the comments to show, from 1. */
  held: z.array(z.object({ id, total: z.int32(), positions: z.array(z.int32()) })).optional(),
  /** Ids of comments to bring in, with their threads. */
  comments: z.array(id).max(100).optional(),
  /** Asks for threads that are not held yet: any, or those at these places. */
  more: z.object({ at: z.array(z.string()).optional() }).optional(),
});

export type WantedThreads = z.infer<typeof wantedThreads>;

/** What a page sends to be told the news. See `newsIn`. */
export const newsRequest = wantedThreads.extend({ known: z.array(z.number()) });

/** On a change set, `appIds` are the apps that the reader may see, or null for someone who sees every app. */
export type Home = { planId: string } | { setId: string; appIds: string[] | null };

const HOME = ["planId", "setId", "appIds"] as const;
type HomeValues<T> = Record<(typeof HOME)[number], T>;

function valuesOf(home: Home): HomeValues<unknown> {
  return { planId: null, setId: null, appIds: null, ...home };
}

function isAt({ planId, setId }: HomeValues<Placeholder>): SQL {
  return sql`(plan_id = ${planId} or change_set_id = ${setId})`;
}

function beginsThread(home: HomeValues<Placeholder>): SQL {
  const appIds = sql`${home.appIds}::text[]`;
  return sql`${isAt(home)} and id = thread_id
    and (${appIds} is null or app_ids && ${appIds} or (app_ids is null and cardinality(${appIds}) > 0))`;
}

/** What a thread is about, as stored. Null for the whole plan or set. */
const subject = sql<string | null>`coalesce(anchor, spots)`;

const readCounts = prepareRead([...HOME], (home) =>
  query
    .select({ subject, threads: count(), open: sql<number>`count(*) filter (where resolved_by is null)` })
    .from(comments)
    .where(beginsThread(home))
    .groupBy(subject)
    .orderBy(sql`min(seq)`),
);

export interface SubjectCount extends ThreadCount {
  subject: string | null;
}

/** All the threads, by what they are about. */
export function countThreads(db: Queryable, home: Home): Promise<SubjectCount[]> {
  return readCounts(db, valuesOf(home));
}

const readWindow = prepareRead(
  [...HOME, "held", "heldIds", "linked", "skipped", "subjects", "threads", "bytes"],
  (given) => {
    const [heldIds, linked, subjects] = [given.heldIds, given.linked, given.subjects].map(
      (list) => sql`${list}::text[]`,
    );
    const shown = sql`(
    with offered as (
      select id, row_number() over () as rank from (
        select id from comments
        where ${beginsThread(given)} and id <> all(${given.skipped}::text[])
          and (${subjects} is null or ${subject} = any(${subjects}))
        order by id = any(array(
            select thread_id from comments where ${isAt(given)} order by seq desc limit ${NEWEST_COMMENTS}
          )) desc, resolved_by is null desc, seq desc
        limit ${given.threads}
      ) as best
    ), numbered as (
      select id, thread_id, row_number() over thread as position, count(*) over thread as total,
        octet_length(body) + octet_length(earlier) + coalesce(octet_length(${subject}), 0) as bytes
      from comments
      where thread_id = any(array(
        select id from offered union
        select id from comments where ${beginsThread(given)}
          and id = any(${heldIds} || array(select thread_id from comments where id = any(${linked})))))
      window thread as (partition by thread_id order by seq rows between unbounded preceding and unbounded following)
    ), priced as (
      select numbered.id, thread_id, position, total, sum(bytes + ${BYTES_BESIDE_TEXT})
        over (order by rank, position = 1 desc, position desc rows between unbounded preceding and 1 preceding) as spent
      from numbered join offered on offered.id = thread_id
      where position = 1 or position > total - ${LAST_REPLIES}
    )
    select id, position, total from priced where coalesce(spent, 0) < ${given.bytes} and thread_id <> all(${heldIds})
    union
    select id, position, total from numbered
    where id = any(${linked} || array(select thread_id from comments where id = any(${linked})))
    union
    select numbered.id, position, numbered.total from numbered
      join json_to_recordset(${given.held}::json) as held (id text, total int, positions int[]) on held.id = thread_id
    where position = 1 or position = any(positions) or position > greatest(held.total, numbered.total - ${NEW_REPLIES})
  ) as shown`;
    return query
      .select({ ...anyCommentColumns, position: sql<number>`shown.position`, total: sql<number>`shown.total` })
      .from(comments)
      .innerJoin(shown, eq(comments.id, sql`shown.id`))
      .orderBy(comments.seq);
  },
);

export type WindowRow = CommentRow & SetCommentRow & { position: number; total: number };

/** A thread's first comment, and those others that are shown. */
export type ThreadRows = [WindowRow, ...WindowRow[]];

async function loadRows(
  db: Queryable,
  home: Home,
  { held = [], comments: linked = [], more }: WantedThreads,
  offer: typeof AT_FIRST & { subjects?: string[] },
): Promise<ThreadRows[]> {
  const heldIds = held.map((thread) => thread.id);
  const rows = await readWindow(db, {
    ...valuesOf(home),
    ...offer,
    held: JSON.stringify(held),
    heldIds,
    linked,
    skipped: more ? heldIds : [],
    subjects: offer.subjects ?? null,
  });
  return [...groupBy(rows, ({ threadId }) => threadId).values()] as ThreadRows[];
}

/**
 * Oldest first. Where not all fit, those with the newest comments are taken, then the unresolved, then the newest.
 * `subjects` are those that `wanted.more.at` stands for.
 */
export function loadWindow(
  db: Queryable,
  home: Home,
  wanted: WantedThreads,
  subjects?: string[],
): Promise<ThreadRows[]> {
  return loadRows(db, home, wanted, wanted.more ? { ...ON_REQUEST, subjects } : AT_FIRST);
}

/** One comment, after the first of its thread unless it is that. */
export async function loadComment(db: Queryable, home: Home, commentId: string): Promise<ThreadRows | undefined> {
  return (await loadRows(db, home, { comments: [commentId] }, NONE))[0];
}
