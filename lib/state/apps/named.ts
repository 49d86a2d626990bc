/** From what someone typed to the app that they mean. */

import { and, or, type SQL, sql } from "drizzle-orm";
import { isExternal } from "@/lib/core/terraform/external-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import { storable } from "@/lib/platform/db/columns";
import { query, read } from "@/lib/platform/db/reads";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { labelOfApp, plainLabelOfApp } from "./namesakes";
import { type AppContext, getApp, visibleApps } from "./service";
import { type App, apps } from "./tables";

export const APP_NAMED = "An app's id, key or shown name.";

/** The visible apps with this id, or else this key, label or name. A filter takes them all. */
export async function appsNamed(context: AppContext, text: string): Promise<App[]> {
  if (context.known?.app.id === text) return [await getApp(context, text)];
  const ways = [apps.id, apps.key, labelOfApp, plainLabelOfApp, apps.name].map(
    (way): SQL => sql`${way} = ${storable(text)}`,
  );
  const rows = await read(
    context.runtime.db,
    query
      .select({ app: apps, way: sql<number>`array_position(array[${sql.join(ways, sql`, `)}], true)` })
      .from(apps)
      .where(and(visibleApps(context), or(...ways)))
      .orderBy(apps.key, apps.sourceId),
  );
  // Anyone who may submit can make an external app, which must not take a name from one whose state is watched.
  const watched = rows.filter(({ app }) => !isExternal(app));
  const rivals = watched.length > 0 ? watched : rows;
  const surest = Math.min(...rivals.map(({ way }) => way));
  return rivals.filter(({ way }) => way === surest).map(({ app }) => app);
}

export const UNKNOWN_FILTER = "unknown-filter";

export function unknownApp(text: string): ServiceError {
  const message = `There is no such app as ${text}. Give an app's id, key or shown name.`;
  return new ServiceError("not-found", message, UNKNOWN_FILTER);
}

/** For a filter. An empty list would pass for "nothing happened", so an unknown app is a 404. */
export async function idsOfAppsNamed(context: Context, text: string): Promise<string[]> {
  const found = await appsNamed(context, text);
  if (found.length === 0) throw unknownApp(text);
  return found.map(({ id }) => id);
}

export function ambiguousApp(problem: string, found: readonly App[], option?: string): ServiceError {
  const choices = listed(found.map((app) => `"${appLabel(app)}" (id ${app.id})`));
  return new ServiceError(
    "invalid",
    `${problem}: ${choices}. Give one's full name or id${option ? ` with ${option}` : ""}.`,
    "ambiguous-app",
  );
}

/** Where one app is needed, it never guesses between two. */
export async function getAppNamed(context: Context, text: string): Promise<App> {
  const found = await appsNamed(context, text);
  if (found.length > 1) throw ambiguousApp(`Several apps go by ${text}`, found);
  // By id, so that asking for a hidden app is audited as it is anywhere else.
  return found[0] ?? getApp(context, storable(text), unknownApp(text).message);
}
