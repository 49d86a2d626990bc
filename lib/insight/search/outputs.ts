/** Searches the outputs that apps publish now. They are few beside resources, so a scan finds them. */

import { and, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { estateApps } from "@/lib/insight/estate/tables";
import { builtSafely } from "@/lib/insight/estate/upkeep";
import type { Context } from "@/lib/platform/runtime/context";
import { appRef, appRefSchema } from "@/lib/state/apps/app-ref";
import { visibleApps } from "@/lib/state/apps/service";
import { apps, versionContents } from "@/lib/state/apps/tables";
import { bodyConditions, filterConditions } from "./conditions";
import { byRank, matchSchema, rankSchema } from "./match-schema";
import type { Query } from "./query";
import { searchTasks } from "./tasks";

export const outputHitsSchema = z.object({
  items: z.array(z.object({ app: appRefSchema, name: z.string(), matches: z.array(matchSchema), rank: rankSchema })),
  more: z.boolean().describe("Others may match too. Narrow the search to reach them."),
});

export type OutputHits = z.infer<typeof outputHitsSchema>;

export const NO_OUTPUTS: OutputHits = { items: [], more: false };

const MOST_HITS = 20;
const MOST_APPS = 200;
const APP_FILTERS = ["app", "workspace"] as const;

/** The caller has authorised the search. A filter that only resources can pass leaves outputs out. */
export async function searchOutputs(context: Context, query: Query): Promise<OutputHits> {
  const forResources = [...query.filters.keys()].some((name) => !APP_FILTERS.some((own) => own === name));
  if (forResources || query.terms.length === 0) return NO_OUTPUTS;
  const { db, workers } = context.runtime;
  // The limit keeps it a look-up for each app. The planner would rather filter the outputs of every version there is.
  const current = db
    .select({ outputs: versionContents.outputs })
    .from(versionContents)
    .where(eq(versionContents.versionId, estateApps.stateId))
    .limit(1)
    .as("current");
  const outputs = sql<string>`${current.outputs}`;
  const rows = await db
    .select({ app: appRef, outputs })
    .from(apps)
    .innerJoin(estateApps, builtSafely)
    .crossJoinLateral(current)
    .where(
      and(
        visibleApps(context),
        filterConditions(context, query, APP_FILTERS),
        sql`${outputs} <> '[]'`,
        bodyConditions(query, outputs),
      ),
    )
    .orderBy(apps.key, apps.id)
    .limit(MOST_APPS);
  if (rows.length === 0) return NO_OUTPUTS;
  const matched = await workers.run(searchTasks.matchOutputs, {
    lists: rows.map((row) => row.outputs),
    terms: query.terms,
  });
  const hits = rows.flatMap(({ app }, index) => (matched[index] ?? []).map((hit) => ({ app, ...hit })));
  return { items: hits.sort(byRank).slice(0, MOST_HITS), more: hits.length > MOST_HITS || rows.length === MOST_APPS };
}
