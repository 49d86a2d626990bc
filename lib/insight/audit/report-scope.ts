/** Which apps and which period a report covers. */
import { and, count, eq, gt, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { matchingAny } from "@/lib/access/acts/visible";
import { globsIn, patternsIn } from "@/lib/core/permissions/app-patterns";
import { EXTERNAL_SOURCE } from "@/lib/core/terraform/external-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import { storable } from "@/lib/platform/db/columns";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { appsNamed, getAppNamed, UNKNOWN_FILTER } from "@/lib/state/apps/named";
import { visibleApps } from "@/lib/state/apps/service";
import { apps, Work } from "@/lib/state/apps/tables";
import { periodOf, type ReportFilter } from "./filter";
import type { Period } from "./period";

export interface Scope extends Period {
  /** An app's id. */
  app?: string;
  pattern?: string;
}

export interface Coverage {
  scope: Scope;
  appLabel?: string;
  apps: number;
  /** Those whose history sync has not finished with, or could not read. */
  unreadApps: number;
  externalApps: number;
}

function matching(pattern: string): SQL {
  return matchingAny(globsIn(storable(pattern)), apps);
}

export function appsIn(context: Context, { app, pattern }: Scope): SQL | undefined {
  return and(visibleApps(context), app ? eq(apps.id, app) : undefined, pattern ? matching(pattern) : undefined);
}

function countOf(condition: SQL | undefined): SQL<number> {
  return sql`count(*) filter (where ${condition})`.mapWith(Number);
}

/** `app` may be a pattern too, unless an app has that very name. */
async function chosenApps(
  context: Context,
  { app, pattern }: ReportFilter,
): Promise<Pick<ReportFilter, "app" | "pattern">> {
  const isPattern = app && !pattern && /[*,]/.test(app) && (await appsNamed(context, app)).length === 0;
  return isPattern ? { pattern: app } : { app, pattern };
}

/** A mistyped pattern would drop its apps from the report unnoticed, so each must match one. */
export async function coverageOf(context: Context, filter: ReportFilter): Promise<Coverage> {
  const period = periodOf(filter);
  const { app: named, pattern } = await chosenApps(context, filter);
  const app = named ? await getAppNamed(context, named) : undefined;
  const scope = { app: app?.id, pattern: pattern || undefined, ...period };
  const patterns = patternsIn(pattern ?? "");
  if (pattern && patterns.length === 0) throw new ServiceError("invalid", "Give a pattern, such as shop-*.");
  const matched = patterns.map((one) => sql`coalesce(bool_or(${matching(one)}), false)`);
  const [found] = await context.runtime.db
    .select({
      apps: count(),
      unreadApps: countOf(or(gt(apps.work, Work.none), isNotNull(apps.problem))),
      externalApps: countOf(eq(apps.sourceId, EXTERNAL_SOURCE)),
      matched: sql<boolean[]>`to_json(array[${sql.join(matched, sql`, `)}]::boolean[])`,
    })
    .from(apps)
    .where(appsIn(context, scope));
  const { matched: matches, ...counts } = found as NonNullable<typeof found>;
  const idle = patterns.filter((_, index) => !matches[index]);
  if (idle.length > 0) {
    const message = `No app matches ${listed(idle)}. A pattern is case-sensitive, and is tried against an app's whole name and its key. Use * for any text.`;
    throw new ServiceError("not-found", message, UNKNOWN_FILTER);
  }
  return { scope, appLabel: app && appLabel(app), ...counts };
}
