import { and, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import { inBatches } from "@/lib/core/lists/in-batches";
import { estateResources } from "@/lib/insight/estate/tables";
import { catchUp } from "@/lib/insight/estate/upkeep";
import { columnsOf } from "@/lib/platform/db/bulk";
import { decodeCursor, encodeCursor, type Page, type PageQuery } from "@/lib/platform/http/paging";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { appRefSchema } from "@/lib/state/apps/app-ref";
import {
  type Candidate,
  candidatesEver,
  currentCandidates,
  type Position,
  positionOf,
  positionSchema,
} from "./candidates";
import { byRank, matchSchema, type Rank, rankSchema, ranks } from "./match-schema";
import { NO_OUTPUTS, type OutputHits, searchOutputs } from "./outputs";
import { parseQuery, type Term } from "./query";
import { possibleRanks } from "./ranks";
import { searchTasks } from "./tasks";

const MAX_QUERY_LENGTH = 2000;

export const hitSchema = z.object({
  app: appRefSchema,
  address: z.string(),
  deposed: z.string().optional(),
  type: z.string(),
  matches: z.array(matchSchema).describe("Up to three. Empty if only the address or the filters matched."),
  exact: z.boolean().describe("A term is this resource's own id, ARN or address."),
  rank: rankSchema,
  headUnreadable: z.boolean().describe("The app's head cannot be read, so this is from its last readable version."),
  past: z
    .object({ version: z.string(), deleted: z.boolean().describe("Nothing is at this address now.") })
    .nullable()
    .describe("Set if it no longer matches: the last version in which it did."),
});

export type Hit = z.infer<typeof hitSchema>;

export interface SearchResult extends Page<Hit> {
  /** False while a first sync has apps that search has not reached. */
  complete: boolean;
  /** With the first page only. */
  outputs: OutputHits;
}

/** After this long a search returns what it has, with a cursor to go on from. */
const PATIENCE_MS = 3000;
const BODIES_PER_READ = 200;

/** A rank, and how far through it. */
const cursorSchema = z.tuple([z.enum(ranks), positionSchema.nullable()]);

function beats(rank: Rank = "part", hit: Hit | undefined): boolean {
  return !hit || byRank({ rank }, hit) < 0;
}

/** The newest of each candidate's best matching forms. Older ones are read only where they may beat the newest. */
async function confirm(runtime: Runtime, candidates: Candidate[], terms: Term[]): Promise<Map<Candidate, Hit>> {
  const hits = new Map<Candidate, Hit>();
  for (const older of [false, true]) {
    const forms = candidates.flatMap((candidate) =>
      (older ? candidate.forms.slice(1) : candidate.forms.slice(0, 1))
        .filter(({ atBest }) => beats(ranks[atBest], hits.get(candidate)))
        .map((form) => ({
          ...form,
          candidate,
          appId: candidate.app.id,
        })),
    );
    for (const batch of inBatches(forms, BODIES_PER_READ)) {
      const { rows } = await runtime.db.execute<{ body: string | null }>(sql`
        select (select body from instances where app_id = given.app_id and id = given.id)
        from ${columnsOf(batch, ["appId", "id"])} with ordinality as given (app_id, id, place) order by place`);
      const results = await runtime.workers.run(searchTasks.matchInstances, {
        bodies: rows.map(({ body }) => body),
        terms,
      });
      for (const [index, { candidate, lastVersion }] of batch.entries()) {
        const matched = results[index];
        if (!matched || !beats(matched.rank, hits.get(candidate))) continue;
        const past = lastVersion ? { version: lastVersion, deleted: true } : null;
        const { app, headUnreadable } = candidate;
        hits.set(candidate, { app, ...matched, exact: matched.rank === "own", headUnreadable, past });
      }
    }
  }
  return hits;
}

async function markSurvivors({ db }: Runtime, hits: Hit[]): Promise<void> {
  const past = hits.filter((hit) => hit.past);
  if (past.length === 0) return;
  const wanted = past.map(({ app, address, deposed = "" }) => ({ appId: app.id, address, deposed }));
  const held = estateResources;
  const same = and(eq(held.appId, sql`given.app_id`), eq(held.address, sql`given.address`));
  const { rows } = await db.execute<{ place: number }>(sql`
    select place::int from ${columnsOf(wanted, ["appId", "address", "deposed"])} with ordinality
      as given (app_id, address, deposed, place)
    join ${held} on ${same} and ${held.deposed} = given.deposed`);
  for (const { place } of rows) Object.assign(past[place - 1]?.past ?? {}, { deleted: false });
}

/** By rank across all pages, and within a rank by app and address. */
export async function search(
  context: Context,
  { q, history, limit, cursor, resourcesOnly }: PageQuery & { q: string; history?: boolean; resourcesOnly?: boolean },
): Promise<SearchResult> {
  await authorizeList(context, "search results");
  if (q.length > MAX_QUERY_LENGTH)
    throw new ServiceError("invalid", `A search can be ${MAX_QUERY_LENGTH} characters long. Use a part of the value.`);
  const query = parseQuery(q);
  const start = decodeCursor(cursor, cursorSchema);
  if (query.terms.length + query.filters.size === 0)
    return { items: [], next: null, complete: true, outputs: NO_OUTPUTS };
  const complete = await catchUp(context.runtime);
  const find = (history ? candidatesEver : currentCandidates)(context, query);
  const order = possibleRanks(query.terms);
  const deadline = Date.now() + PATIENCE_MS;
  const found: [Candidate, Hit][] = [];
  let place: [Rank, Position | null] | undefined = start ?? [order[0] ?? "part", null];
  while (place) {
    const [rank, after]: [Rank, Position | null] = place;
    const { candidates, next } = await find(
      rank,
      after ?? undefined,
      after ? Math.max(limit + 1, BODIES_PER_READ) : limit + 1,
    );
    const hits = await confirm(context.runtime, candidates, query.terms);
    for (const candidate of candidates) {
      const hit = hits.get(candidate);
      if (hit?.rank === rank) found.push([candidate, hit]);
    }
    const following: Rank | undefined = order[order.indexOf(rank) + 1];
    place = next ? [rank, next] : following && [following, null];
    if (found.length > limit || Date.now() >= deadline) break;
  }
  const lastShown = found.length > limit ? found[limit - 1] : undefined;
  const next = lastShown ? [lastShown[1].rank, positionOf(lastShown[0])] : place;
  const items = found.slice(0, limit).map(([, hit]) => hit);
  await markSurvivors(context.runtime, items);
  const outputs = cursor || resourcesOnly ? NO_OUTPUTS : await searchOutputs(context, query);
  return { items, next: next ? encodeCursor(next) : null, complete, outputs };
}
