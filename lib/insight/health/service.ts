/** Apps with their health, as the API gives them. */
import * as z from "zod";
import { among } from "@/lib/platform/db/columns";
import type { Page, PageQuery } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import { appJson, appSchema } from "@/lib/state/apps/json";
import { type AppDetail, getAppDetail, listApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import { healthOf, judgedOf } from "./judge";
import { doubtKinds, type HealthFilter, healthFilters, healthStatuses, meetsAny, troubleKinds } from "./model";
import { eachApp, failingSources, signals } from "./signals";
import { surveyApps } from "./survey";

const concern = {
  detail: z.string(),
  since: z.date().nullable(),
  href: z.string().describe("The page that shows the cause."),
};

export const appWithHealthSchema = appSchema.extend({
  health: z.object({
    status: z.enum(healthStatuses).describe("The gravest trouble. With none, `unknown` if there is a doubt."),
    troubles: z.array(z.object({ kind: z.enum(troubleKinds), ...concern })),
    doubts: z.array(z.object({ kind: z.enum(doubtKinds), ...concern })).describe("Why it cannot be called fine."),
  }),
  drift: z
    .object({ drifted: z.boolean(), checkedAt: z.date(), since: z.date() })
    .nullable()
    .describe("Null until it has been checked."),
});

type AppWithHealth = z.infer<typeof appWithHealthSchema>;

export const healthFilterSchema = z
  .string()
  .transform((text) => text.split(",").map((word) => word.trim()))
  .pipe(z.array(z.enum(healthFilters, `must be one or more of ${healthFilters.join(", ")}, separated by commas`)))
  .describe(`Apps with any of these, separated by commas: ${healthFilters.join(", ")}.`);

async function withHealth({ runtime }: Context, details: AppDetail[]): Promise<AppWithHealth[]> {
  const ids = details.map(({ app }) => app.id);
  const rows = await runtime.db
    .select({ id: apps.id, signals, failing: failingSources })
    .from(apps)
    .where(eachApp(among(apps.id, ids)));
  const rowOf = new Map(rows.map((row) => [row.id, row]));
  return details.map((detail) => {
    const { signals: own = {}, failing = [] } = rowOf.get(detail.app.id) ?? {};
    const { drifted = false, checkedAt, since } = own.drift ?? {};
    return {
      ...appJson(detail),
      health: healthOf(judgedOf(detail), own, failing),
      drift: checkedAt && since ? { drifted, checkedAt: new Date(checkedAt), since: new Date(since) } : null,
    };
  });
}

export async function listAppsWithHealth(
  context: Context,
  { health: wanted, ...query }: PageQuery & { key?: string; lineage?: string; health?: HealthFilter[] },
): Promise<Page<AppWithHealth>> {
  const ids =
    wanted && (await surveyApps(context)).lines.flatMap(({ id, health }) => (meetsAny(health, wanted) ? id : []));
  const { items, next } = await listApps(context, { ...query, ids });
  return { items: await withHealth(context, items), next };
}

export async function getAppWithHealth(context: Context, appId: string): Promise<AppWithHealth> {
  const [app] = await withHealth(context, [await getAppDetail(context, appId)]);
  return app as AppWithHealth;
}
